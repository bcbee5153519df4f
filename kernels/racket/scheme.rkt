#lang racket/base
;; What Scheme courses and SICP use that `racket` lacks. A student's own definition replaces any of it.

(require racket/stream racket/unsafe/ops)
(provide (rename-out [scheme-if if]) amb amb-collect try-again set-car! set-cdr! nil inc dec runtime
         cons-stream stream-car stream-cdr stream-null? the-empty-stream examc-autocomplete new-problem completing?)

(define-syntax scheme-if
  (syntax-rules () [(_ test then) (if test then (void))] [(_ test then else) (if test then else)]))

(define nil '())
(define (inc x) (+ x 1))
(define (dec x) (- x 1))
(define (runtime) (* 1000 (current-process-milliseconds)))

;; With Racket's separate mutable pairs, no list procedure would take what these were used on.
(define ((pair-setter name set) pair value)
  (if (pair? pair) (set pair value) (raise-argument-error name "pair?" pair)))
(define set-car! (pair-setter 'set-car! unsafe-set-immutable-car!))
(define set-cdr! (pair-setter 'set-cdr! unsafe-set-immutable-cdr!))

(define-syntax-rule (cons-stream first rest) (stream-cons #:eager first rest))
(define-values (stream-car stream-cdr stream-null? the-empty-stream)
  (values stream-first stream-rest stream-empty? empty-stream))

;; The choices not yet tried, newest first, in this problem and in the one before.
(define choices '())
(define earlier '())

(define-syntax-rule (amb choice ...) (choose (list (λ () choice) ...)))

(define (choose options)
  ((call/cc (λ (resume)
              (set! choices (append (map (λ (option) (λ () (resume option))) options) choices))
              (backtrack)))))

(define (backtrack)
  (when (null? choices) (error 'amb "there are no more values"))
  (define next (car choices))
  (set! choices (cdr choices))
  (next))

(define-syntax-rule (amb-collect expression)
  (let ([found '()]) (amb (begin (let ([value expression]) (set! found (cons value found))) (amb)) (reverse found))))

(define (try-again)
  (set! choices earlier)
  (backtrack))

;; As in SICP's driver loop, a failure never backtracks into what was evaluated before.
;; Only a cell may end in an older continuation, as `try-again` does. A test that did would seem to have passed.
(define (new-problem action [may-jump? #f])
  (set!-values (earlier choices) (values choices '()))
  (define returned? #f)
  (begin0 (call-with-continuation-prompt (λ () (begin0 (action) (set! returned? #t))))
          (unless (or returned? may-jump?) (error "the code jumped to a continuation instead of returning"))))

(define autocomplete #t)
(define (examc-autocomplete on?) (set! autocomplete on?))
(define (completing?) autocomplete)
