# Answers the grader's requests, in a fork or in a stock IRkernel. kernels/wire/peer.py describes them.

state <- new.env()

printed <- function(value) paste(utils::capture.output(print(value)), collapse = "\n")

# Gives list(value) or list(failure). Only here may an interrupt arrive.
attempt <- function(code) {
  tell <- function(warning) {
    if (getOption("warn") >= 2) return()
    if (getOption("warn") >= 0) cat("Warning: ", conditionMessage(warning), "\n", sep = "", file = stderr())
    tryInvokeRestart("muffleWarning")
  }
  failed <- function(condition) list(failure = condition)
  tryCatch(
    list(value = allowInterrupts(withCallingHandlers(code, warning = tell))),
    error = failed, interrupt = failed
  )
}

error_text <- function(failure) {
  if (inherits(failure, "interrupt")) "interrupted" else paste(conditionMessage(failure), collapse = "\n")
}

error_name <- function(failure) {
  exhausted <- "^(cannot allocate|vector memory|memory exhausted|cons memory)"
  if (grepl(exhausted, error_text(failure))) "MemoryError" else "Error"
}

raise <- function(class, ...) stop(errorCondition(paste0(...), python = class, class = "examc_error"))

run_code <- function(code, show = print) {
  for (expression in parse(text = code, keep.source = TRUE)) {
    result <- withVisible(eval(expression, globalenv()))
    state$last <- result$value
    if (result$visible) show(result$value)
  }
}

shadow <- function(...) {
  skip <- function(...) message("Packages are not installed during grading.")
  attach(list(install.packages = skip, ...), name = "examc", warn.conflicts = FALSE)
}

# Python can't spell `my.total`, so `_` finds a dot too.
spelling <- function(name, known) {
  if (name %in% known) name else known[chartr(".", "_", known) == name][1]
}

evaluate_text <- function(code) eval(parse(text = code), globalenv())

# Only the student's own names are found, or base R's `rev` would pass for an answer that was never written.
find_name <- function(name) {
  if (name == "result_handler") return(state$tests[[spelling(name, names(state$tests))]])
  found <- spelling(name, names(globalenv()))
  if (is.na(found) && name == "R") return(evaluate_text)
  if (is.na(found)) raise("NameError", "name '", name, "' is not defined")
  state$told <- union(state$told, name)
  globalenv()[[found]]
}

find_part <- function(value, name) {
  # A reference class's method isn't in its object until `$` has asked for it.
  if (inherits(value, "envRefClass")) try(do.call("$", list(value, name)), silent = TRUE)
  parts <- if (is.environment(value)) as.environment(value) else if (isS4(value)) attributes(value) else value
  found <- spelling(name, names(parts))
  if (is.na(found)) raise("AttributeError", "this ", class(value)[1], " has no `", name, "`")
  .subset2(parts, found)
}

special <- function(value, name, arguments) {
  switch(name,
    "__repr__" = , "__str__" = , "__format__" = plain(printed(value)),
    "__len__" = plain(length(value)),
    "__dir__" = as.list(names(value)),
    "__hash__" = plain(0L),
    "__getitem__" = {
      key <- arguments[[1]]
      if (is.character(key)) return(find_part(value, key))
      if (key >= length(value)) raise("IndexError", "index out of range")
      value[[key %% length(value) + 1]]
    },
    raise("TypeError", "an R object has no ", name)
  )
}

# What an object holds, for comparing the student's with the solution's. How it was typed doesn't count.
contents <- function(value) {
  if (isS4(value)) return(attributes(value)[names(attributes(value)) != "class"])
  if (is.environment(value)) return(Filter(Negate(is.function), as.list.environment(value, sorted = TRUE)))
  if (!is.list(value)) return(paste(deparse(value), collapse = "\n"))
  parts <- unclass(value)
  parts[c("call", "data.name")] <- NULL
  parts
}

# The process's clock ticks in milliseconds, so the wall clock is believed unless the call had to queue.
cost <- function(target, arguments, seconds) {
  used <- function() sum(proc.time()[1:2])
  if (typeof(target) == "closure") target <- compiler::cmpfun(target)
  least <- Inf
  until <- used() + seconds
  repeat {
    before <- used()
    started <- unclass(Sys.time())
    do.call(target, arguments, quote = TRUE, envir = globalenv())
    least <- min(least, unclass(Sys.time()) - started, used() - before + 0.002)
    if (used() >= until) return(plain(max(least, 1e-7)))
  }
}

call_function <- function(target, arguments, keywords) {
  if (!is.function(target)) raise("TypeError", "this ", class(target)[1], " is not a function")
  for (pair in keywords) {
    name <- spelling(pair[[1]], c(names(formals(args(target))), "na.rm"))
    arguments[if (is.na(name)) pair[[1]] else name] <- pair[2]
  }
  do.call(target, arguments, quote = TRUE, envir = globalenv())
}

perform <- function(op, arguments) {
  operation <- switch(op,
    name = find_name,
    names = function() lapply(unique(c(ls(globalenv()), chartr(".", "_", ls(globalenv())))), plain),
    assign = function(name, value) {
      found <- spelling(name, names(globalenv()))
      assign(if (is.na(found)) name else found, value, globalenv())
      NULL
    },
    unassign = function(name) rm(list = spelling(name, names(globalenv())), envir = globalenv()),
    call = call_function,
    getattr = find_part,
    special = special,
    compare = function(value, name, other) identical(value, other) == (name == "__eq__"),
    plain = function(...) NULL,
    state = contents,
    source = function(value) plain(paste(deparse(value, control = "useSource"), collapse = "\n")),
    rerun = run_code,
    seed = function(module, value) set.seed(if (is.numeric(value)) value[1] %% 2^31 else 0),
    cost = cost,
    inside = run_tests,
    unfit("The request `", op, "` needs a Python kernel")
  )
  do.call(operation, arguments, quote = TRUE)
}

reply_to <- function(message) {
  result <- attempt(encode(perform(message$op, lapply(message$args, decode))))
  failure <- result$failure
  if (is.null(failure)) {
    field <- list(value = result$value)
  } else if (inherits(failure, "examc_unfit")) {
    field <- list(value = tagged("unfit", json_text(error_text(failure))))
  } else {
    field <- list(raised = encode_error(failure))
  }
  # Values are copies, so whatever ran may have left the grader's out of date.
  if (message$op != "name") {
    kept <- Filter(function(name) message$op == "call" && is.function(globalenv()[[name]]), state$told)
    field$stale <- json_array(json_text(setdiff(state$told, kept)))
    state$told <- kept
  }
  do.call(json_object, field)
}

receive <- function(text) {
  message <- jsonlite::parse_json(text)
  if (isTRUE(message$fresh)) start_tables()
  for (container in message$changed) remember(container)
  remember(message$args)
  remember(message$value)
  message
}

answer <- function(text) reply_to(receive(text))

# Calls a function that a check passed in.
call_back <- function(number, arguments) {
  names(arguments) <- NULL
  sent <- c(tagged("known", number), tagged("tuple", vapply(arguments, encode, "")), tagged("tuple"))
  message <- receive(state$exchange(json_object(op = '"call"', args = json_array(sent))))
  while (!is.null(message$op)) message <- receive(state$exchange(reply_to(message)))
  if (!is.null(message$raised)) stop(if (message$raised[[1]] == "error") message$raised[[4]], call. = FALSE)
  decode(message$value)
}

# In a stock kernel a request is a cell, which must leave `.Last.value` as the answer left it.
start_stock <- function() {
  home <- parent.env(environment())
  shadow(.examc_answer = function(request) {
    state$last <- base::.Last.value
    reply <- home$answer(rawToChar(jsonlite::base64_dec(request)))
    IRdisplay::publish_mimebundle(list("application/vnd.examc.reply" = reply))
    invisible(state$last)
  })
  state$exchange <- function(message) base::readline(paste0("\036examc:", message))
  set.seed(0)
}
