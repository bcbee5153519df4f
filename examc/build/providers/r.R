# Runs in a kernel, as text: an R data provider, once for each student.
# It reads a request and writes a reply for each student; examc.build.providers describes both.

is_data <- function(value) {
  if (is.list(value)) all(vapply(value, is_data, TRUE)) else is.null(value) || is.atomic(value)
}

# The shortest code that gives the very same value back.
literal <- function(value) {
  control <- c("keepNA", "keepInteger", "niceNames", "showAttributes")
  for (digits in list(NULL, "digits17", "hexNumeric")) {
    code <- paste(deparse(value, width.cutoff = 100L, control = c(control, digits)), collapse = "\n  ")
    if (identical(eval(str2lang(code), baseenv()), value)) break
  }
  code
}

in_words <- function(value, digits) {
  if (!is.atomic(value)) return(paste(utils::capture.output(print(value)), collapse = "\n"))
  words <- vapply(seq_along(value), function(i) format(value[i], digits = digits, scientific = 12), "")
  paste(words, collapse = ", ")
}

provide <- function(steps, student) {
  home <- new.env(parent = globalenv())
  values <- list()
  for (step in seq_along(steps)) {
    line <- 1L
    failure <- tryCatch({
      set.seed(student$seeds[[step]] %% 2^31)
      assign(".seed", student$seeds[[step]] %% 2^31, home)
      assign(".student", student$id, home)
      code <- parse(text = steps[[step]]$code, keep.source = TRUE)
      value <- NULL
      for (i in seq_along(code)) {
        line <- attr(code, "srcref")[[i]][1]
        value <- eval(code[[i]], home)
      }
      values[step] <- list(if (steps[[step]]$inline) value else "")
      NULL
    }, error = conditionMessage)
    if (!is.null(failure)) return(list(error = failure, step = step - 1L, line = line))
  }
  variables <- structure(list(), names = character())
  for (name in sort(setdiff(ls(home, all.names = TRUE), c(".seed", ".student")), method = "radix")) {
    value <- home[[name]]
    if (is_data(value)) {
      variables[[name]] <- paste(deparse(as.name(name), backtick = TRUE), "<-", literal(value))
    } else if (!is.function(value) && !grepl("^[._]", name)) {
      return(list(unfit = name))
    }
  }
  list(variables = variables, shown = lapply(values, in_words, 7), exact = lapply(values, in_words, 17))
}

provide_all <- function(path) {
  request <- jsonlite::read_json(path)
  setwd(request$folder)
  for (student in request$students) {
    utils::capture.output(provided <- provide(request$steps, student))
    writeLines(jsonlite::toJSON(provided, auto_unbox = TRUE), student$reply, useBytes = TRUE)
  }
}
