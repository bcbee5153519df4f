#lang racket/base
;; Runs an `inside=True` chunk with RackUnit, and reports it test by test.
;; examc/checks/inside.py has the other end of `begin` and `end`.

(require racket/list racket/match racket/string rackunit "evaluator.rkt" "values.rkt"
         (only-in "scheme.rkt" new-problem))
(provide run-tests-chunk result-handler)

;; The last chunk's own, which only its scope can name.
(define own values)
(define (result-handler)
  (with-handlers ([exn:fail:contract:variable? (λ (_) (eval (own 'result_handler)))]) (eval (own 'result-handler))))

(define (describe failure)
  (define found (for/hasheq ([info (exn:test:check-stack failure)]) (values (check-info-name info) info)))
  (define (shown key) (format "~a" (unwrapped (check-info-value (hash-ref found key)))))
  (string-join
   (append (for/list ([key '(message expression)] #:when (hash-ref found key #f))
             (format (if (eq? key 'message) "~a" "`~a` failed.") (shown key)))
           (if (and (hash-ref found 'actual #f) (hash-ref found 'expected #f))
               (list (format "The result was `~a`, but `~a` was expected." (shown 'actual) (shown 'expected)))
               '())
           (if (equal? (exn-message failure) "") '() (list (exn-message failure))))
   "\n"))

;; RackUnit wraps each value in a struct that says how to print it.
(define (unwrapped value)
  (match (fields-of value)
    [(list "pretty-info" inner) (format "~e" inner)]
    [(list "verbose-info" inner) (format "~s" inner)]
    [(list "string-info" inner) inner]
    [_ value]))

;; A verdict as `end` takes it.
(define (judge action)
  (with-handlers ([exn:test:check? (λ (failure) (list "failed" (describe failure)))]
                  [exn:fail:out-of-memory? (λ (_) '("memory" "Your code ran out of memory."))]
                  [(λ (raised) (not (exn:break? raised)))
                   (λ (raised) (list "doubt" (format "Error: ~a" (error-text raised)) "The test stopped with an error."))])
    (action)
    '("passed")))

;; The homework has already run, and this module stands in for RackUnit's runners.
(define (provided-here? spec)
  (match (syntax->datum spec)
    [(or (? string?) `(file ,_) 'rackunit/text-ui 'rackunit/gui 'rackunit-grade 'grade) #t]
    [`(,(or 'only-in 'except-in) ,inner . ,_) (provided-here? (datum->syntax #f inner))]
    [_ #f]))

(define (without-homework form)
  (match (and (eq? (head-of form) 'require) (syntax->list form))
    [(cons _ specs) (datum->syntax form (cons #'require (filter-not provided-here? specs)) form)]
    [_ form]))

(define (opening-test-modules text)
  (regexp-replace* #px"\\(module\\+\\s+(?:test|main)\\b" text "(begin"))

(define (run-tests-chunk source begin end)
  (define forms
    (with-handlers ([exn:fail:read? (λ (failure) (unfit "~a" (exn-message failure)))])
      (append-map (λ (form) (if (eq? (head-of form) 'begin) (cdr (syntax->list form)) (list form)))
                  (read-forms (opening-test-modules source)))))
  (define-values (step line count label) (values 0 1 0 ""))
  (define visited (make-hasheq))

  ;; Gives the verdict's kind.
  (define (test name action)
    (set! count (add1 count))
    (define known (begin (format "~a.~a" step count) (or name label) line #t))
    (cond [(vector? known) (vector-ref known 0)]
          [else (define verdict
                  (parameterize ([current-check-around (λ (check) (check))]
                                 [current-test-case-around (λ (case) (case))])
                    (judge (λ () (new-problem action)))))
                (apply end verdict)
                (car verdict)]))

  ;; Gives the number of tests and of those that didn't pass, errors included.
  (define (run-suite suite)
    (define kinds
      (foldts-test-suite (λ (inner name before after seed) (hash-set! visited inner #t) (before) seed)
                         (λ (inner name before after seed kinds) (after) kinds)
                         (λ (case name action kinds) (cons (test name action) kinds))
                         '() suite))
    (values (length kinds) (length (remove* '("passed") kinds))))
  (define (run-tests suite [verbosity #f]) (let-values ([(_ failures) (run-suite suite)]) failures))
  (define (evaluate-exercise suite handler)
    (define-values (tests failures) (run-suite suite))
    (handler (cons failures tests) failures tests (rackunit-test-suite-name suite)))

  (define (prepare text at action)
    (set!-values (step line count label) (values (add1 step) at 0 text))
    (unless (vector? (begin (number->string step) text line #f))
      (apply end (parameterize ([current-check-around (λ (check) (void (test #f check)))]
                                [current-test-case-around (λ (case) (void (test (current-test-name) case)))])
                   (judge action)))))

  ;; With a scope of its own, what the chunk imports and defines hides nothing of the student's for later cells.
  (define scope (make-syntax-introducer))
  (set! own (λ (datum) (scope (namespace-syntax-introduce (datum->syntax #f datum)))))
  (eval #`(require #,(own 'rackunit)))
  (eval #`(define-values #,(map own '(run-tests test/gui evaluate-exercise))
            (values '#,run-tests '#,run-tests '#,evaluate-exercise)))

  (define suites '())
  (define (run-form form evaluate)
    (for ([value (evaluate)] #:when (and (test-suite? value) (not (hash-ref visited value #f)))) (run-suite value))
    (syntax-case form ()
      [(_ name . _)
       (and (memq (head-of form) '(define define-test-suite)) (identifier? #'name))
       (let ([value (eval #'name)]) (when (test-suite? value) (set! suites (cons (cons value form) suites))))]
      [_ (void)]))
  (evaluate-forms (map (λ (form) (scope (without-homework form))) forms)
                  (λ (form evaluate)
                    (prepare (format "~s" (syntax->datum form)) (syntax-line form) (λ () (run-form form evaluate)))))
  ;; A suite that nothing ran is run now. The last comes first, as it may hold the others.
  (for ([suite suites] #:unless (hash-ref visited (car suite) #f))
    (prepare (rackunit-test-suite-name (car suite)) (syntax-line (cdr suite)) (λ () (run-suite (car suite))))))
