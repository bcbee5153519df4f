# Runs an `inside=True` chunk with testthat's expectations, and reports it test by test.
# examc/checks/inside.py has the other end of `begin` and `end`.

is_test <- function(expression) {
  is.call(expression) && any(grepl("^(expect(_|$)|stopifnot$)", all.names(expression))) &&
    !any(c("test_that", "it") %in% all.names(expression)) && !is_definition(expression)
}

is_definition <- function(expression) {
  as.character(expression[[1]])[1] %in% c("<-", "=") && "function" %in% all.names(expression[[3]])[1]
}

# A verdict as `end` takes it. A test that meets no expectation has shown nothing.
judge <- function(code, scope, expecting = TRUE) {
  words <- all.names(code)
  met <- !expecting || "stopifnot" %in% words
  failures <- character()
  note <- function(expectation) {
    met <<- met || inherits(expectation, "expectation_success")
    if (inherits(expectation, "expectation_failure")) failures <<- c(failures, conditionMessage(expectation))
    if (inherits(expectation, c("expectation_success", "expectation_failure"))) invokeRestart("continue_test")
  }
  # Only the author may skip a test: one that an answer skipped would cost it nothing.
  skipped <- function(skip) if (any(startsWith(words, "skip"))) "skipped" else stop("the answer skipped the test")
  result <- attempt(tryCatch(
    {
      withCallingHandlers(eval(code, scope), expectation = note)
      "ran"
    },
    skip = skipped
  ))
  failure <- result$failure
  if (inherits(failure, "interrupt")) stop("interrupted")
  if (length(failures)) return(list("failed", paste(failures, collapse = "\n")))
  if (!is.null(failure)) {
    kind <- if (error_name(failure) == "MemoryError") "memory" else "doubt"
    return(list(kind, paste("Error:", error_text(failure)), "The test stopped with an error."))
  }
  if (result$value == "skipped") return(list("skipped"))
  if (met) list("passed") else list("doubt", "The test reached no expectation.")
}

# The chunk's names come first, then testthat's, then the student's. None of the chunk's is left behind.
test_scope <- function(test_that, answer) {
  words <- getNamespaceExports("testthat")
  words <- words[grepl("^(expect|skip)", words) | !words %in% names(globalenv())]
  lent <- list2env(mget(words, asNamespace("testthat"), inherits = TRUE), parent = globalenv())
  lent$test_that <- lent$it <- test_that
  lent$describe <- function(description, code) eval(substitute(code), new.env(parent = parent.frame()))
  lent$context <- function(...) NULL
  lent$library <- lent$require <- function(package, ...) {
    call <- sys.call()
    call[[1]] <- base::get(as.character(call[[1]]), baseenv())
    if (!"testthat" %in% as.character(substitute(package))) eval(call, parent.frame())
  }
  # A test file begins by loading the homework, which has already run.
  lent$source <- function(file, ...) {
    if (file.exists(file) && !identical(trimws(paste(readLines(file, warn = FALSE), collapse = "\n")), trimws(answer))) {
      base::source(file, local = parent.frame())
    }
  }
  lent$.result <- state$last
  lent$.user_code <- answer
  new.env(parent = lent)
}

run_tests <- function(source, begin, end, answer) {
  tell <- function(callback, parts) do.call(callback, lapply(parts, plain))
  if (!requireNamespace("testthat", quietly = TRUE)) {
    unfit("R's testthat package is not installed. On Debian or Ubuntu it is r-cran-testthat")
  }
  source <- gsub("testthat::(test_that|describe|it)\\(", "\\1(", source)
  code <- tryCatch(parse(text = source, keep.source = TRUE), error = function(e) unfit(conditionMessage(e)))
  # As outside a package. Left to itself, testthat would search the student's folder at each expectation.
  testthat::local_edition(2)
  testing <- FALSE
  test <- function(name, code, scope) {
    if (testing) return(eval(code, scope))
    count <<- count + 1
    if (!is.null(tell(begin, list(paste0(step, ".", count), name, line, TRUE)))) return(invisible())
    testing <<- TRUE
    on.exit(testing <<- FALSE)
    tell(end, judge(code, scope))
  }
  scope <- test_scope(function(desc, code) test(desc, substitute(code), new.env(parent = parent.frame())), answer)
  state$tests <- scope
  for (step in seq_along(code)) {
    count <- 0
    line <- attr(code, "srcref")[[step]][1]
    text <- paste(as.character(attr(code, "srcref")[[step]]), collapse = "\n")
    if (is_test(code[[step]])) {
      test(text, code[[step]], scope)
    } else if (is.null(tell(begin, list(as.character(step), text, line, FALSE)))) {
      tell(end, judge(code[[step]], scope, expecting = FALSE))
    }
  }
}

warm_up_tests <- function() {
  checks <- "test_that('', {
    expect_equal(1, 1); expect_equal(c(a = 1), 2); expect_true(FALSE); expect_identical('a', 'b')
    expect_error(stop('x'), 'x'); expect_length(1, 1); expect_output(print(1), '1')
  })"
  run_tests(checks, function(...) NULL, function(...) NULL, "")
}
