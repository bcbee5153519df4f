#lang racket/base
;; Racket's values to and from the JSON of kernels/wire, in which null is void.
;; examc/runner/foreign.py is the other end of the `racket.` tags.

(require racket/list racket/match racket/set "evaluator.rkt")
(provide encode encode-error decode remember start-tables (struct-out data) (struct-out refusal) unfit fields-of)

;; A reply that is JSON already.
(struct data (json))
;; An error that Python has a class for, or "unfit" if the check asked for the impossible.
(struct refusal exn:fail (class))

(define (unfit . text) (raise (refusal (apply format text) (current-continuation-marks) "unfit")))

(define MOST-ITEMS 5000000)
(define MOST-DEPTH 90)
(define BIG (expt 2 53))
(define lent (make-hasheqv))
(define theirs (make-hasheqv))

(define (start-tables)
  (hash-clear! lent)
  (hash-clear! theirs))

;; It is above the sandbox's, so no student's struct is opaque to it.
(define inspector (current-inspector))

;; The name of a struct and its fields, or of any other type alone.
(define (fields-of value)
  (define parts (vector->list (parameterize ([current-inspector inspector]) (struct->vector value))))
  (cons (substring (symbol->string (car parts)) (string-length "struct:")) (cdr parts)))

;; The kernel's numbers are odd.
(define (keep value)
  (define number (+ 3 (* 2 (hash-count lent))))
  (hash-set! lent number value)
  number)

(define (class-of name base specials) `("class" ,(keep #f) ,name "Racket" (("builtin" ,base)) ,specials))

(define (lend value)
  (define class (class-of (car (fields-of value)) "object" (if (procedure? value) '("__call__") '())))
  `("handle" ,(keep value) ,class ,(void)))

;; What is too large, too deep or circular stays here as a whole.
(define (encode value)
  (let/ec escape
    (define items 0)
    (let copy ([part value] [depth 0] [key? #f])
      (define (all parts [key? key?]) (for/list ([item parts]) (copy item (add1 depth) key?)))
      (define (container tag parts) (if key? (cons "tuple" (all parts)) (list* tag 0 (all parts))))
      (set! items (add1 items))
      (when (or (> items MOST-ITEMS) (> depth MOST-DEPTH)) (escape (lend value)))
      (match part
        [(data json) json]
        [(or (? void?) (? boolean?)) part]
        [(? exact-integer?) (if (< (- BIG) part BIG) part (list "int" (number->string part 16)))]
        [(? flonum?) (if (rational? part) part (list "float" (regexp-replace #rx"[.]0$" (number->string part) "")))]
        [(? real?) (cons "Fraction" (all (list (numerator part) (denominator part))))]
        [(? number?) (cons "complex" (all (map exact->inexact (list (real-part part) (imag-part part)))))]
        [(? string?) (list "racket.string" part)]
        [(? symbol?) (list "racket.symbol" (symbol->string part))]
        [(? char?) (list "racket.char" (string part))]
        [(? list?) (container "list" part)]
        [(cons first rest) (cons "racket.pair" (all (list first rest)))]
        [(mcons first rest) (copy (let listed ([pair part] [left MOST-ITEMS])
                                    (cond [(zero? left) (escape (lend value))]
                                          [(mpair? pair) (cons (mcar pair) (listed (mcdr pair) (sub1 left)))]
                                          [else pair]))
                                  depth key?)]
        [(? vector?) (cons "tuple" (all part))]
        [(? hash?) #:when (not key?)
         (list* "dict" 0 (append* (hash-map part (λ (k v) (append (all (list k) #t) (all (list v)))) #t)))]
        [(or (? set?) (? set-mutable?)) (cons "frozenset" (all (set->list part) #t))]
        [_ (lend part)]))))

(define (encode-error raised)
  (define text (let ([text (error-text raised)]) (substring text 0 (min 2000 (string-length text)))))
  (define class
    (cond [(refusal? raised) (list "builtin" (refusal-class raised))]
          [(exn:fail:out-of-memory? raised) '("builtin" "MemoryError")]
          [(exn:fail:contract:divide-by-zero? raised) '("builtin" "ZeroDivisionError")]
          [else (class-of "Error" "RuntimeError" '())]))
  `("error" ,(keep raised) ,class ,text ("tuple" ,text)))

;; The grader sends a container once, and later only its number.
(define (remember json)
  (match json
    [(list* (or "list" "set" "dict" "OrderedDict" "Counter" "handle") (? exact-integer? number) _)
     (hash-set! theirs number json)]
    [_ (void)])
  (when (list? json) (for-each remember json)))

(define (decode json call-back)
  (let take ([json json])
    (match json
      [(not (? pair?)) json]
      [`("known" ,number) (if (odd? number) (hash-ref lent number) (take (hash-ref theirs number)))]
      [`("list" ,_ . ,items) (map take items)]
      [`("tuple" . ,items) (list->vector (map take items))]
      [(or `("set" ,_ . ,items) `("frozenset" . ,items)) (list->set (map take items))]
      [`(,(or "dict" "OrderedDict" "Counter") ,_ . ,items) (apply hash (map take items))]
      [`("int" ,digits) (string->number (regexp-replace "0x" digits "") 16)]
      [`("float" ,text) (match text ["nan" +nan.0] ["inf" +inf.0] ["-inf" -inf.0] [_ (* 1.0 (string->number text))])]
      [`("Fraction" ,top ,bottom) (/ (take top) (take bottom))]
      [`("complex" ,real ,imaginary) (make-rectangular (take real) (take imaginary))]
      [`("range" . ,bounds) (apply range (map take bounds))]
      [`("racket.string" ,text) text]
      [`("racket.symbol" ,text) (string->symbol text)]
      [`("racket.char" ,text) (string-ref text 0)]
      [`("racket.pair" ,first ,rest) (cons (take first) (take rest))]
      [`("handle" ,number . ,_) (λ arguments (call-back number arguments))]
      [_ (unfit "A value of this kind (~a) can't be passed to Racket. Use plain data, or a lambda" (car json))])))
