#lang racket/base
;; Answers the grader's requests, inside Racket's sandbox. kernels/wire/peer.py describes them.

(require racket/list racket/match racket/string "evaluator.rkt" "tests.rkt" "values.rkt"
         (only-in "scheme.rkt" new-problem))
(provide answer)

(define (refuse class . text) (raise (refusal (apply format text) (current-continuation-marks) class)))

;; Only the student's own names count, or Racket's `reverse` would pass for an answer that was never written.
(define missing (gensym))
(define (value-of symbol) (namespace-variable-value symbol #f (λ () missing)))
(define (defined? symbol) (not (eq? (value-of symbol) missing)))
(define (defined-names) (filter own? (namespace-mapped-symbols)))

;; A struct's name, or a procedure with keyword arguments, is bound as syntax.
(define (own? symbol)
  (or (defined? symbol)
      (and (not (identifier-binding (namespace-symbol->identifier symbol)))
           (with-handlers ([exn:fail? (λ (_) #f)]) (procedure? (eval symbol))))))

;; `list->set?` goes by `list_to_set`, `list_set` and `is_list_set`, among others.
(define (python-names symbol)
  (define text (symbol->string symbol))
  (for*/list ([arrow '("_to_" "_")]
              [name (in-value (regexp-replace* #rx"[-.]" (string-replace text "->" arrow) "_"))]
              [bare (in-value (string-trim name #px"[?!]" #:left? #f))]
              [spelt (cons bare (if (string-suffix? name "?") (list (string-append "is_" bare)) '()))])
    spelt))

(define (spelling name)
  (define dashed (string-replace name "_" "-"))
  (or (findf own? (map string->symbol (list name dashed (string-append dashed "?") (string-append dashed "!"))))
      (findf (λ (symbol) (member name (python-names symbol))) (sort (defined-names) symbol<?))))

(define (evaluate-text text)
  (define result (void))
  (evaluate-forms (read-forms text) (λ (_ evaluate) (set! result (one-value (evaluate)))))
  result)

(define (one-value results) (if (= (length results) 1) (car results) (list->vector results)))

(define told (make-hash))

(define (find-name name)
  (define symbol (spelling name))
  (cond [(equal? name "result_handler") (result-handler)]
        [symbol (hash-set! told name symbol) (if (defined? symbol) (value-of symbol) (eval symbol))]
        [(equal? name "racket") evaluate-text]
        [else (refuse "NameError" "name '~a' is not defined" name)]))

(define (find-field value name)
  (define accessor (spelling (string-append (string-replace (car (fields-of value)) "-" "_") "_" name)))
  (if accessor ((value-of accessor) value) (refuse "AttributeError" "this value has no `~a`" name)))

(define (call target arguments keywords)
  (define named
    (sort (for/list ([pair keywords])
            (cons (string->keyword (string-replace (vector-ref pair 0) "_" "-")) (vector-ref pair 1)))
          keyword<? #:key car))
  (new-problem
   (λ () (call-with-values (λ () (keyword-apply target (map car named) (map cdr named) (vector->list arguments)))
                           (λ results (one-value results))))))

(define (copy value)
  (cond [(pair? value) (cons (copy (car value)) (copy (cdr value)))]
        [(vector? value) (for/vector #:length (vector-length value) ([item value]) (copy item))]
        [(string? value) (string-copy value)]
        [else value]))

;; The process's clock ticks in milliseconds, so the wall clock is believed unless the call had to queue.
(define (cost target arguments seconds)
  (define until (+ (current-process-milliseconds) (* 1000 seconds)))
  (let loop ([least +inf.0])
    (define fresh (vector->list (copy arguments)))
    (define-values (collecting used started)
      (values (current-gc-milliseconds) (current-process-milliseconds) (current-inexact-monotonic-milliseconds)))
    (apply target fresh)
    (define wall (- (current-inexact-monotonic-milliseconds) started))
    (define whole (min wall (+ (- (current-process-milliseconds) used) 2)))
    (define took (min least (max (- whole (- (current-gc-milliseconds) collecting)) (/ whole 10) 1e-4)))
    (if (< (current-process-milliseconds) until) (loop took) (/ took 1000.0))))

(define (perform op arguments)
  (match (cons op arguments)
    [`("name" ,name) (find-name name)]
    [`("names")
     (data (cons "tuple" (append-map (λ (own) (cons (symbol->string own) (python-names own))) (defined-names))))]
    [`("assign" ,name ,value)
     (namespace-set-variable-value! (or (spelling name) (string->symbol (string-replace name "_" "-"))) value #t)]
    [`("unassign" ,name) (namespace-undefine-variable! (spelling name))]
    [`("call" ,target ,arguments ,keywords) (call target arguments keywords)]
    [`("getattr" ,value ,name) (find-field value name)]
    [`("special" ,value ,(or "__repr__" "__str__" "__format__") ,_) (data (format "~e" value))]
    [`("special" ,value "__hash__" ,_) 0]
    [`("special" ,_ ,name ,_) (refuse "TypeError" "a Racket value has no ~a" name)]
    [`("compare" ,value ,name ,other) (eq? (equal? value other) (equal? name "__eq__"))]
    [`("plain" . ,_) (void)]
    ;; A value that can't be seen into is like no other: NaN equals nothing.
    [`("state" ,value) (if (memq '... (fields-of value)) +nan.0 (fields-of value))]
    [`("rerun" ,source) (run-cell source)]
    [`("seed" ,_ ,value) (random-seed (if (exact-integer? value) (modulo value (sub1 (expt 2 31))) 0))]
    [`("cost" ,target ,arguments ,seconds) (cost target arguments seconds)]
    [`("inside" ,source ,begin ,end . ,_)
     (define ((telling callback) . parts) (apply callback (map data parts)))
     (run-tests-chunk source (telling begin) (telling end))]
    [_ (unfit "The request `~a` needs a Python kernel" op)]))

;; `exchange` sends the grader a message and returns its next.
(define (answer request exchange)
  (define (take json) (decode json call-back))
  (define (note message)
    (for ([key '(changed args value)]) (remember (hash-ref message key #f)))
    message)
  (define (call-back number arguments)
    (let wait ([sent (hasheq 'op "call" 'args `(("known" ,number) ("tuple" ,@(map encode arguments)) ("tuple")))])
      (match (note (exchange sent))
        [(and message (hash-table ['op _])) (wait (reply-to message))]
        [(hash-table ['value value]) (take value)]
        [(hash-table ['raised (list* "error" _ _ text _)]) (error text)]
        [_ (error "the check's function failed")])))
  (define (reply-to message)
    (define op (hash-ref message 'op))
    (define reply
      (with-handlers ([(λ (raised) (and (refusal? raised) (equal? (refusal-class raised) "unfit")))
                       (λ (raised) (hasheq 'value (list "unfit" (exn-message raised))))]
                      [(λ (_) #t) (λ (raised) (hasheq 'raised (encode-error raised)))])
        (hasheq 'value (encode (perform op (map take (hash-ref message 'args)))))))
    ;; Values are copies, so whatever ran may have left the grader's out of date.
    (define stale
      (for/list ([(name symbol) told]
                 #:unless (or (equal? op "name") (and (equal? op "call") (procedure? (value-of symbol)))))
        name))
    (for ([name stale]) (hash-remove! told name))
    (hash-set reply 'stale stale))
  (when (hash-ref request 'fresh #f)
    (start-tables)
    (hash-clear! told))
  (reply-to (note request)))
