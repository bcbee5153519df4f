# Runs cells in a forked R, as IRkernel would: `template.py` lends it `host_send` and `host_receive`.

MOST_OUTPUT <- 4 * 2^20
cell <- new.env()

send <- function(kind, content) {
  force(content)
  for (name in names(cell$streams)) send_stream(name, cell$streams[[name]])
  .Call(host_send, paste0(kind, "\n", content))
}

send_stream <- function(name, connection) {
  bytes <- tryCatch(rawConnectionValue(connection), error = function(e) NULL)
  if (!length(bytes)) return()
  seek(connection, 0)
  truncate(connection)
  if (length(bytes) > MOST_OUTPUT) bytes <- bytes[seq_len(MOST_OUTPUT)]
  text <- rawToChar(bytes[bytes != 0])
  .Call(host_send, paste0("stream\n", json_object(name = json_text(name), text = json_text(text))))
}

# The last answer may have closed or diverted the streams.
catch_streams <- function() {
  sink(type = "message")
  while (sink.number()) sink()
  for (connection in cell$streams) tryCatch(close(connection), error = function(e) NULL)
  cell$streams <- list(stdout = rawConnection(raw(), "w"), stderr = rawConnection(raw(), "w"))
  sink(cell$streams$stdout)
  sink(cell$streams$stderr, type = "message")
}

display <- function(data, metadata = NULL) {
  data <- lapply(Filter(is.character, data), function(text) json_text(paste(text, collapse = "\n")))
  send("display_data", json_object(data = do.call(json_object, data)))
  invisible(TRUE)
}

show_value <- function(value) {
  if (is.data.frame(value) && requireNamespace("repr", quietly = TRUE)) {
    display(list("text/html" = repr::repr_html(value), "text/plain" = printed(value)))
  } else if (isS4(value)) {
    methods::show(value)
  } else {
    print(value)
  }
}

# No device is opened until something is drawn, so a cell without a plot pays nothing.
plot_device <- function(...) {
  cell$plots <- c(cell$plots, tempfile("plot"))
  grDevices::png(
    paste0(cell$plots[length(cell$plots)], "-%04d.png"), getOption("repr.plot.width", 7),
    getOption("repr.plot.height", 7), units = "in", res = getOption("repr.plot.res", 96)
  )
  cell$devices <- c(cell$devices, grDevices::dev.cur())
}

send_plots <- function() {
  if (is.null(cell$plots)) return()
  for (device in intersect(cell$devices, grDevices::dev.list())) grDevices::dev.off(device)
  for (file in Sys.glob(paste0(cell$plots, "-*.png"))) {
    display(list("image/png" = gsub("\n", "", jsonlite::base64_enc(readBin(file, "raw", file.size(file))))))
    unlink(file)
  }
  cell$plots <- cell$devices <- NULL
}

execute <- function(code) {
  state$last <- NULL
  failure <- attempt(run_code(code, show_value))$failure
  late <- attempt(send_plots())$failure
  if (is.null(failure)) failure <- late
  if (is.null(failure)) return(send("execute_reply", '{"status":"ok"}'))
  error <- json_object(
    status = '"error"', ename = json_text(error_name(failure)), evalue = json_text(error_text(failure))
  )
  send("error", error)
  send("execute_reply", error)
}

read_line <- function(prompt = "") {
  send("input_request", json_object(prompt = json_text(as.character(prompt)[1])))
  sub("\004", "", jsonlite::parse_json(.Call(host_receive, "reply"))$value)
}

# Libraries are loaded but not attached, so that a forgotten `library()` still fails.
warm_up <- function(packages) {
  shadow(readline = read_line, View = function(x, title) invisible(show_value(x)))
  for (package in c("jsonlite", "repr", packages)) requireNamespace(package, quietly = TRUE)
  options(device = plot_device, jupyter.base_display_func = display, jupyter.in_kernel = TRUE)
  # Base R loads each function on first use. Done here, no student pays for it.
  for (package in c("base", "stats", "utils", "graphics", "grDevices", "compiler", "jsonlite")) {
    eapply(asNamespace(package), is.function, all.names = TRUE)
  }
  for (package in c("stats", "utils", "graphics")) eapply(as.environment(paste0("package:", package)), is.null)
  table <- data.frame(x = c(1.5, NA), y = c("a", "b"))
  attempt(c(printed(summary(table)), repr::repr_html(table), decode(jsonlite::parse_json(encode(table)))))
  compiler::cmpfun(function(x) for (i in x) if (i > 1) print(i + 1))
  if ("testthat" %in% packages && isNamespaceLoaded("testthat")) warm_up_tests()
  gc()
  # Each fork then makes a folder of its own.
  unlink(tempdir(), recursive = TRUE)
}

serve <- function() {
  tempdir(check = TRUE)
  set.seed(0)
  state$exchange <- function(message) {
    send("examc_reply", message)
    .Call(host_receive, "reply")
  }
  repeat suspendInterrupts({
    content <- .Call(host_receive, "next")
    catch_streams()
    if (.Call(host_receive, "kind") == "execute_request") {
      execute(jsonlite::parse_json(content)$code)
    } else {
      send("examc_reply", answer(content))
    }
  })
}
