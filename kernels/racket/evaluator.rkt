#lang racket/base
;; Racket's own sandbox, with no files or network, and how a cell's text is evaluated in it.

(require racket/list racket/match racket/runtime-path racket/sandbox (only-in racket) (only-in rackunit)
         "scheme.rkt")
(provide make-student-evaluator read-forms evaluate-forms run-cell error-name error-text completing? head-of)

(define-runtime-module-path-index scheme "scheme.rkt")
(define-runtime-path folder ".")
(define-namespace-anchor here)

(define (make-student-evaluator megabytes input output errors)
  (define scheme-name (module-path-index-resolve scheme))
  (define (make-namespace)
    (define namespace (make-base-empty-namespace))
    (for ([module (list 'racket 'rackunit scheme-name)])
      (namespace-attach-module (namespace-anchor->empty-namespace here) module namespace))
    namespace)
  (parameterize ([sandbox-input input]
                 [sandbox-output output]
                 [sandbox-error-output errors]
                 [sandbox-memory-limit megabytes]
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

;; The identifier that a form defines, or false.
(define (defined-by form)
  (and (eq? (head-of form) 'define)
       (syntax-case form ()
         [(_ target . _) (let head ([part #'target])
                           (syntax-case part () [(name . _) (head #'name)] [_ (and (identifier? part) part)]))]
         [_ #f])))

(define (procedure-definition? form)
  (match (syntax->datum form)
    [(or `(define (,_ . ,_) . ,_) `(define ,_ (,(or 'lambda 'λ) . ,_))) #t]
    [_ #f]))

;; These depend on nothing that the rest of a cell computes.
(define (declaration? form)
  (match (syntax->datum form)
    [`(,(or 'struct 'define-struct) ,(? symbol?) ,(? list?) ,(or '#:transparent '#:mutable) ...) #t]
    [(or `(define-syntax-rule . ,_) `(define-syntax ,_ (syntax-rules . ,_))) #t]
    [_ #f]))

;; As in a module, a procedure may use a struct, a macro or a name that is defined below it. At the plain top
;; level it couldn't, and a student's own recursive `length` would call the built-in one.
;; `around` gets each form, and a procedure that evaluates it and returns its values as a list.
(define (evaluate-forms forms around [may-jump? #f])
  (define-values (opening rest) (splitf-at forms (λ (form) (not (procedure-definition? form)))))
  (define-values (declarations others) (partition declaration? rest))
  (let next ([forms (append opening declarations others)])
    (unless (null? forms)
      (define form (car forms))
      (when (procedure-definition? form)
        (define mentioned (flatten (syntax->datum form)))
        (define names (filter (λ (name) (memq (syntax-e name) mentioned)) (filter-map defined-by forms)))
        (eval #`(define-syntaxes #,(remove-duplicates names #:key syntax-e) (values))))
      (around form (λ () (new-problem (λ () (call-with-values (λ () (eval form)) list)) may-jump?)))
      (next (cdr forms)))))

(define (run-cell text)
  (evaluate-forms (read-forms text) (λ (_ evaluate) (for-each (current-print) (evaluate))) #t))

(define (error-name raised) (if (exn:fail:out-of-memory? raised) "MemoryError" "Error"))

(define (error-text raised)
  (if (exn? raised) (exn-message raised) (format "uncaught exception: ~e" raised)))
