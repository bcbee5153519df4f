#lang racket/base
;; Answers Jupyter's requests and examc's, framed as kernels/python/frames.py does, on standard input and output.

(require json racket/list racket/sandbox racket/string "evaluator.rkt" "requests.rkt" "tests.rkt")
(provide send serve warm-up)

(define from-client (current-input-port))
(define to-client (current-output-port))
(define MOST-OUTPUT (* 4 1024 1024))

(define (send-frame kind content)
  (define frame (bytes-append (string->bytes/latin-1 kind) #"\n" (jsexpr->bytes content #:null (void))))
  (write-bytes (bytes-append (integer->integer-bytes (bytes-length frame) 4 #f #t) frame) to-client)
  (flush-output to-client))

(define (receive)
  (define size (read-bytes 4 from-client))
  (when (eof-object? size) (leave 0))
  (define frame (open-input-bytes (read-bytes (integer-bytes->integer size #f #t) from-client)))
  (values (read-line frame) (read-json frame #:null (void))))

(define leave (exit-handler))

;; Output is held until the next message, and past a limit is dropped.
(define streams (list (cons "stdout" (open-output-bytes)) (cons "stderr" (open-output-bytes))))

(define (catching held)
  (make-output-port 'cell always-evt
                    (λ (bytes start end . _)
                      (when (< (file-position held) MOST-OUTPUT) (write-bytes bytes held start end))
                      (- end start))
                    void))

(define (drain stream) (bytes->string/utf-8 (get-output-bytes (cdr stream) #t) #\?))

(define (send kind content)
  (parameterize-break #f
    (for ([stream streams])
      (define text (drain stream))
      (unless (equal? text "") (send-frame "stream" (hasheq 'name (car stream) 'text text))))
    (send-frame kind content)))

(define (ask kind content)
  (parameterize-break #f
    (send kind content)
    (let-values ([(_ reply) (receive)]) reply)))

(define keyboard
  (let-values ([(typed type) (make-pipe)])
    (make-input-port 'keyboard
                     (λ (bytes)
                       (define line
                         (and (not (byte-ready? typed))
                              (hash-ref (ask "input_request" (hasheq 'prompt "" 'password #f)) 'value)))
                       (cond [(equal? line "\4") eof]
                             [else (when line (displayln line type))
                                   (read-bytes-avail!* bytes typed)]))
                     #f void)))

;; The grader keeps the exam's limits from outside. On a student's machine, an argument limits the memory.
(define megabytes (for/first ([argument (current-command-line-arguments)]) (string->number argument)))
(define evaluator (make-student-evaluator megabytes keyboard (catching (cdar streams)) (catching (cdadr streams))))

;; `exit` ends only Racket's sandbox, but then there is nothing left to serve.
(define (in-sandbox action)
  (with-handlers ([exn:fail:sandbox-terminated? (λ (_) (leave 1))])
    (with-handlers ([exn:break? void]) (parameterize-break #t (void))) ; One that came too late for the last cell.
    (parameterize-break #t (call-in-sandbox-context evaluator action #t))))

(define count 0)

(define (execute code)
  (set! count (add1 count))
  (define failure
    (with-handlers ([exn:break? list])
      (in-sandbox (λ () (with-handlers ([(λ (_) #t) list]) (run-cell code) #f)))))
  (define error
    (and failure
         (let ([text (error-text (car failure))])
           (hasheq 'ename (error-name (car failure)) 'evalue text 'traceback (list text)))))
  (when error (send "error" error))
  (hash-set* (or error (hasheq)) 'status (if error "error" "ok") 'execution_count count))

(define (complete code end)
  (define start (caar (regexp-match-positions #px"[^][\\s(){}\"'`,;]*$" code 0 end)))
  (define names (map symbol->string (in-sandbox namespace-mapped-symbols)))
  (define matches (filter (λ (name) (string-prefix? name (substring code start end))) names))
  (hasheq 'status "ok" 'cursor_start start 'cursor_end end 'metadata (hasheq)
          'matches (if (in-sandbox completing?) (sort (remove-duplicates matches) string<?) '())))

(define about
  (hasheq 'status "ok" 'protocol_version "5.3" 'implementation "examc" 'implementation_version "1"
          'banner (banner)
          'language_info (hasheq 'name "racket" 'version (version) 'file_extension ".rkt"
                                 'mimetype "text/x-racket" 'pygments_lexer "racket" 'codemirror_mode "scheme")))

(define (serve)
  (parameterize-break #f
    (let loop ()
      (define-values (kind content) (receive))
      (define reply
        (case kind
          [("execute_request") (execute (hash-ref content 'code))]
          [("examc_request")
           (with-handlers ([exn:break? (λ (_) (hasheq))])
             (in-sandbox (λ () (answer content (λ (message) (ask "examc_reply" message))))))]
          [("complete_request") (complete (hash-ref content 'code) (hash-ref content 'cursor_pos))]
          [("kernel_info_request") about]
          [("shutdown_request") (hash-set content 'status "ok")]
          [("history_request") (hasheq 'status "ok" 'history '())]
          [("comm_info_request") (hasheq 'status "ok" 'comms (hasheq))]
          [("inspect_request") (hasheq 'status "ok" 'found #f 'data (hasheq) 'metadata (hasheq))]
          [("is_complete_request") (hasheq 'status "unknown")]
          [else #f]))
      (send (if reply (string-replace kind "_request" "_reply") "ignored") (or reply (hasheq)))
      (loop))))

;; Racket loads each macro's implementation on first use. This defines no name that a student could see.
(define (warm-up)
  (in-sandbox
   (λ ()
     (run-tests-chunk
      "(struct p (x) #:transparent)
       (define (f x [y 1]) (cond [(> x 1) (for/list ([i x]) (match i [(p a) a] [_ (let loop () y)]))]))
       (define-test-suite s (test-case \"\" (check-equal? (f 2) 1)) (check-exn exn:fail? (λ () (amb))))
       (check-true (pair? (f 2)))"
      void void)
     (run-cell "(list 1.5 \"\")")))
  (for-each drain streams))

(module+ main (serve))
