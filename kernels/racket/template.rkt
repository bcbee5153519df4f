#lang racket/base
;; Forks a ready kernel for each order from template.py, which is on standard input. Linux only.

(require ffi/unsafe json (only-in file/sha1 hex-string->bytes) "kernel.rkt")

;; Every argument is a machine word or a pointer, and a failure ends the process.
(define (libc name . arguments)
  (define types (for/list ([argument arguments]) (if (integer? argument) _long _pointer)))
  (define result (apply (get-ffi-obj name #f (_cprocedure types _int)) arguments))
  (when (< result 0) (error (string->symbol name) "failed"))
  result)

;; The collector must not move what C is pointing at.
(define (pinned content)
  (define memory (malloc (bytes-length content) 'raw))
  (memcpy memory content (bytes-length content))
  memory)

(define-cstruct _span ([start _pointer] [size _size]))
(define-cstruct _rights ([size _size] [level _int] [kind _int] [first _int] [second _int]) #:malloc-mode 'raw)
(define-cstruct _message
  ([name _pointer] [name-size _int] [spans _pointer] [count _size]
   [rights _pointer] [rights-size _size] [flags _int]))
(define-cstruct _program ([count _ushort] [code _pointer]))

(define ROOM (* 256 1024))
(define buffer (malloc ROOM 'raw))
(define spans (cast (malloc _span 'raw) _pointer _span-pointer))
(set-span-start! spans buffer)
(set-span-size! spans ROOM)

(define (receive-order)
  (define rights (make-rights 0 0 0 -1 -1))
  (define size (libc "recvmsg" 0 (make-message #f 0 spans 1 rights (ctype-sizeof _rights) 0) 0))
  (when (zero? size) (exit))
  (define text (make-bytes size))
  (memcpy text buffer size)
  (define descriptors (filter positive? (list (rights-first rights) (rights-second rights))))
  (free rights)
  (values (bytes->jsexpr text) descriptors))

(define (tell number)
  (define text (string->bytes/latin-1 (number->string number)))
  (void (libc "write" 0 text (bytes-length text))))

;; Racket's scheduler waits on a pipe and on an epoll set, which the forks must not share.
(define (open-as pattern)
  (for*/list ([descriptor (in-range 3 32)]
              [path (in-value (format "/proc/self/fd/~a" descriptor))]
              #:when (and (link-exists? path) (regexp-match? pattern (resolve-path path))))
    descriptor))

(define (replace descriptor new)
  (libc "dup2" new descriptor)
  (libc "close" new))

(define (renew-scheduler pipes polls)
  (for ([descriptor polls]) (replace descriptor (libc "epoll_create1" 0)))
  (unless (null? pipes)
    (define ends (malloc _int 2 'raw))
    (libc "pipe2" ends #o4000)
    (replace (car pipes) (ptr-ref ends _int 0))
    (replace (cadr pipes) (ptr-ref ends _int 1))
    (renew-scheduler (cddr pipes) '())))

(define (adopt-sandbox order rules)
  (libc "syscall" (hash-ref order 'restrict) rules 0)
  (libc "close" rules)
  (for ([text (hash-ref order 'filters)])
    (define code (hex-string->bytes text))
    (define loaded (make-program (quotient (bytes-length code) 8) (pinned code)))
    (libc "syscall" (hash-ref order 'seccomp) 1 (hash-ref order 'flags) loaded)))

(define (become-kernel order descriptors pipes polls)
  (with-handlers ([exn:fail? (λ (failure) (send "failed" (exn-message failure)) (exit 1))])
    (libc "dup2" (car descriptors) 1)
    (replace 0 (car descriptors))
    (replace 2 (libc "open" #"/dev/null\0" 1))
    (libc "setsid")
    (libc "prctl" 1 9 0 0 0) ; Die with the parent.
    (libc "chdir" (bytes-append (string->bytes/utf-8 (hash-ref order 'folder)) #"\0"))
    (renew-scheduler pipes polls)
    (for ([rules (cdr descriptors)]) (adopt-sandbox order rules)))
  (define pid (libc "getpid"))
  (send "ready" (hasheq 'leader pid 'pid pid))
  (serve))

(module+ main
  (warm-up)
  (define-values (pipes polls) (values (open-as #rx"^pipe:") (open-as #rx"eventpoll")))
  (collect-garbage)
  (tell 0)
  (let loop ()
    (define-values (order descriptors) (receive-order))
    (cond
      [(hash-ref order 'wait #f)
       => (λ (pid)
            (libc "waitpid" pid buffer 0)
            (tell (ptr-ref buffer _int)))]
      [else
       (define pid (libc "fork"))
       (when (zero? pid) (become-kernel order descriptors pipes polls))
       (for ([descriptor descriptors]) (libc "close" descriptor))
       (tell pid)
       ;; Each fork then starts with an empty nursery.
       (collect-garbage 'minor)])
    (loop)))
