#lang racket/base
;; Racket's own sandbox, with no files or network, and how a cell's text is evaluated in it.

(require racket/list racket/runtime-path racket/sandbox (only-in racket) (only-in rackunit) "scheme.rkt")
(provide make-student-evaluator read-forms evaluate-forms run-cell error-name error-text completing? head-of)

(define-runtime-module-path-index scheme "scheme.rkt")
(define-runtime-path folder ".")
(define-namespace-anchor here)

(define (make-student-evaluator input output errors)
  (define scheme-name (module-path-index-resolve scheme))
  (define (make-namespace)
    (define namespace (make-base-empty-namespace))
    (for ([module (list 'racket 'rackunit scheme-name)])
      (namespace-attach-module (namespace-anchor->empty-namespace here) module namespace))
    namespace)
  ;; Time and memory are limited from outside, where the exam's options are known.
  (parameterize ([sandbox-input input]
                 [sandbox-output output]
                 [sandbox-error-output errors]
                 [sandbox-memory-limit #f]
                 [sandbox-eval-limits #f]
                 [sandbox-gui-available #f]
                 [sandbox-namespace-specs (list make-namespace)]
                 [sandbox-path-permissions
                  (cons (list 'exists (simplify-path folder))
                        (for/list ([root (current-compiled-file-roots)] #:when (and (path-string? root) (absolute-path? root)))
                          (list 'read-bytecode root)))])
    (define evaluator (make-evaluator '(begin)))
    (call-in-sandbox-context
     evaluator
     (λ ()
       (namespace-require 'racket)
       (namespace-require scheme-name)
       (current-pseudo-random-generator (make-pseudo-random-generator))
       (random-seed 0)))
    evaluator))

;; A whole file can be a cell: its `#lang` line is a `require`, unless it names what is here already.
(define (read-forms text)
  (define (as-require line before language)
    (if (regexp-match? #px"^(racket|scheme)(/base)?$|^(sicp|r5rs|planet .*sicp.*)$" language)
        before
        (format "~a(require ~a)" before language)))
  (define port
    (open-input-string (regexp-replace #px"^((?:\\s|;[^\n]*\n|#\\|.*?\\|#)*)#lang +([^\n;]*[^\\s;])" text as-require)))
  (port-count-lines! port)
  (for/list ([form (in-port (λ (port) (read-syntax 'cell port)) port)]
             #:unless (memq (head-of form) '(provide module+ module*)))
    form))

(define (head-of form)
  (syntax-case form () [(head . _) (syntax-e #'head)] [_ #f]))

(define (procedure-named form)
  (and (eq? (head-of form) 'define)
       (syntax-case form ()
         [(_ (name . _) . _) (identifier? #'name) #'name]
         [(_ name body) (and (identifier? #'name) (memq (head-of #'body) '(lambda λ))) #'name]
         [_ #f])))

;; `around` gets each form, and a procedure that evaluates it and returns its values as a list.
(define (evaluate-forms forms around)
  (for/fold ([declared? #f]) ([form forms] [position (in-naturals)])
    ;; At the top level, a student's own recursive `length` would otherwise call the built-in one.
    (define declare? (and (not declared?) (procedure-named form)))
    (when declare?
      (define names (remove-duplicates (filter-map procedure-named (drop forms position)) #:key syntax-e))
      (eval #`(define-syntaxes #,names (values))))
    (around form (λ () (new-problem (λ () (call-with-values (λ () (eval form)) list)))))
    (or declared? declare?))
  (void))

(define (run-cell text)
  (evaluate-forms (read-forms text) (λ (_ evaluate) (for-each (current-print) (evaluate)))))

(define (error-name raised) (if (exn:fail:out-of-memory? raised) "MemoryError" "Error"))

(define (error-text raised)
  (if (exn? raised) (exn-message raised) (format "uncaught exception: ~e" raised)))
