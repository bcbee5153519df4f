# R's values to and from the JSON of kernels/wire. examc/runner/foreign.py is the other end of the `r.` tags.

MOST_ITEMS <- 5e6
MOST_DEPTH <- 40

json_text <- function(text) {
  text <- iconv(enc2utf8(as.character(text)), "UTF-8", "UTF-8", sub = "?")
  escaped <- gsub('(["\\\\])', "\\\\\\1", text, perl = TRUE)
  escaped <- gsub("\n", "\\n", escaped, fixed = TRUE)
  if (any(grepl("[\001-\037]", escaped, perl = TRUE))) {
    for (code in 1:31) escaped <- gsub(intToUtf8(code), sprintf("\\u%04x", code), escaped, fixed = TRUE)
  }
  replace(paste0('"', escaped, '"', recycle0 = TRUE), is.na(text), "null")
}

json_array <- function(items) paste0("[", paste(items, collapse = ","), "]")

json_object <- function(...) {
  fields <- c(...)
  if (is.null(fields)) "{}" else paste0("{", paste0('"', names(fields), '":', fields, collapse = ","), "}")
}

tagged <- function(tag, ...) json_array(c(paste0('"', tag, '"'), ...))

texts <- function(names) if (is.null(names)) "null" else tagged("tuple", json_text(names))

json_numbers <- function(numbers) {
  items <- sprintf("%.17g", numbers)
  odd <- !is.finite(numbers)
  items[odd] <- ifelse(items[odd] == "NA", "null", sprintf('["float","%s"]', items[odd]))
  items
}

unfit <- function(...) stop(errorCondition(paste0(...), class = "examc_unfit"))

start_tables <- function() {
  state$lent <- list()
  state$theirs <- new.env()
  state$told <- character()
}
start_tables()

# Outward

# Marks a value of the adapter's own, which is not a vector of one.
plain <- function(value) structure(list(value), class = "examc_plain")

type_of <- function(value) {
  if (is.factor(value)) return(if (is.ordered(value)) "ordered" else "factor")
  if (inherits(value, "Date")) "date" else if (inherits(value, "POSIXct")) "time" else typeof(value)
}

items_of <- function(value) {
  bare <- as.vector(unclass(value))
  items <- switch(type_of(value),
    factor = , ordered = json_text(levels(value)[bare]),
    character = json_text(bare),
    logical = ifelse(bare, "true", "false"),
    date = sprintf('["date","%s"]', format(value, "%Y-%m-%d")),
    time = sprintf('["datetime","%s",null,0]', format(value, "%Y-%m-%dT%H:%M:%OS3")),
    complex = sprintf('["complex",%s,%s]', json_numbers(Re(bare)), json_numbers(Im(bare))),
    json_numbers(as.double(bare))
  )
  if (!is.double(bare) || type_of(value) != "double") items[is.na(bare)] <- "null"
  items
}

# Writing out each item of a long vector would use up the student's time. Its doubles go as bytes instead.
packed <- function(value) {
  labels <- "null"
  if (!type_of(value) %in% c("double", "integer")) {
    distinct <- value[!duplicated(as.vector(unclass(value)))]
    labels <- tagged("tuple", items_of(distinct))
    value <- match(unclass(value), unclass(distinct))
  }
  bytes <- jsonlite::base64_enc(writeBin(as.double(value), raw(), endian = "little"))
  tagged("r.packed", paste0('"', gsub("\n", "", bytes, fixed = TRUE), '"'), labels)
}

encode_vector <- function(value, tag = "r.vector") {
  shape <- if (length(dim(value)) == 2) tagged("tuple", dim(value)) else "null"
  items <- if (length(value) > 1000) packed(value) else items_of(value)
  tagged(tag, json_text(type_of(value)), texts(names(value)), texts(levels(value)), shape, items)
}

encode_column <- function(column, depth) {
  if (is.atomic(column) && length(dim(column)) < 2) return(encode_vector(unname(column)))
  if (length(dim(column)) == 2) column <- lapply(seq_len(nrow(column)), function(row) column[row, ])
  tagged("list", 0, vapply(column, encode, "", depth + 1))
}

encode <- function(value, depth = 0) {
  if (is.null(value)) return("null")
  if (inherits(value, "examc_plain")) return(items_of(unclass(value)[[1]]))
  if (inherits(value, "POSIXlt")) value <- as.POSIXct(value)
  if (isS4(value) || !(is.atomic(value) || is.list(value)) || length(value) > MOST_ITEMS || depth > MOST_DEPTH) {
    return(lend(value))
  }
  if (is.data.frame(value)) {
    rows <- if (is.character(attr(value, "row.names"))) rownames(value)
    return(tagged("r.frame", texts(names(value)), texts(rows), vapply(value, encode_column, "", depth)))
  }
  if (is.atomic(value)) return(encode_vector(value, "r.atomic"))
  if (is.object(value)) return(lend(value))
  items <- vapply(value, encode, "", depth + 1, USE.NAMES = FALSE)
  keys <- names(value)
  if (!length(keys) || anyDuplicated(keys) || !all(nzchar(keys))) return(tagged("list", 0, items))
  tagged("dict", 0, rbind(json_text(keys), items))
}

# The kernel's numbers are odd.
keep <- function(value) {
  state$lent[length(state$lent) + 1] <- list(value)
  2L * length(state$lent) + 1L
}

encode_class <- function(name, base, specials = NULL) {
  bases <- json_array(tagged("builtin", json_text(base)))
  tagged("class", keep(NULL), json_text(name), '"R"', bases, json_array(json_text(specials)))
}

lend <- function(value) {
  specials <- if (is.function(value)) "__call__" else c("__getitem__", if (is.list(value)) "__len__")
  tagged("handle", keep(value), encode_class(class(value)[1], "object", specials), "null")
}

encode_error <- function(failure) {
  name <- if (inherits(failure, "examc_error")) failure$python else error_name(failure)
  class <- if (name == "Error") encode_class(name, "RuntimeError") else tagged("builtin", json_text(name))
  text <- json_text(substr(error_text(failure), 1, 2000))
  tagged("error", keep(failure), class, text, tagged("tuple", text))
}

# Inward

NUMBERED <- c(
  "list", "set", "dict", "OrderedDict", "Counter", "deque", "handle", "numpy.array", "pandas.DataFrame",
  "pandas.Series"
)

# The grader sends a container once, and later only its number.
remember <- function(data) {
  if (!is.list(data) || !length(data)) return()
  if (is.character(data[[1]]) && data[[1]] %in% NUMBERED && length(data) > 1 && is.numeric(data[[2]])) {
    state$theirs[[sprintf("%d", data[[2]])]] <- data
  }
  for (part in data[vapply(data, is.list, TRUE)]) remember(part)
}

# Single values of one type make a vector, with NA for None.
simplified <- function(items) {
  if (!length(items)) return(numeric())
  missing <- vapply(items, is.null, TRUE)
  present <- items[!missing]
  single <- all(lengths(present) == 1) && all(vapply(present, is.atomic, TRUE))
  if (!single || length(unique(vapply(present, mode, ""))) > 1) return(items)
  if (all(missing)) return(rep(NA, length(items)))
  do.call(c, unname(present))[ifelse(missing, NA, cumsum(!missing))]
}

decode_all <- function(items) {
  whole <- vapply(items, is.integer, TRUE)
  items[whole] <- lapply(items[whole], as.double)
  nested <- vapply(items, is.list, TRUE)
  items[nested] <- lapply(items[nested], decode)
  items
}

decode_list <- function(items) {
  inner <- vapply(items, function(item) is.list(item) && item[[1]] %in% c("list", "known", "r.vector"), TRUE)
  if (any(inner)) decode_all(items) else simplified(decode_all(items))
}

decode_vector <- function(type, names, levels, shape, ...) {
  value <- simplified(list(...))
  if (is.list(value)) return(value)
  if (!is.null(levels)) value <- factor(value, unlist(levels), ordered = type == "ordered")
  if (type %in% c("integer", "character", "logical", "double", "raw")) value <- as.vector(value, type)
  if (length(names) == length(value)) names(value) <- unlist(names)
  if (is.null(shape)) value else matrix(value, shape[[1]], shape[[2]])
}

decode_array <- function(layout, shape, content) {
  if (is.list(content)) return(decode_column(content))
  size <- as.integer(sub("^..([0-9]+).*", "\\1", layout))
  bytes <- jsonlite::base64_dec(content)
  count <- prod(unlist(shape))
  whole <- function() {
    digits <- matrix(as.double(bytes), size)
    if (substr(layout, 2, 2) == "u") return(colSums(digits * 256^(seq_len(size) - 1)))
    negative <- digits[size, ] > 127
    digits[, negative] <- digits[, negative] - 255
    colSums(digits * 256^(seq_len(size) - 1)) - negative
  }
  value <- switch(substr(layout, 2, 2),
    f = readBin(bytes, "double", count, size),
    i = , u = whole(),
    b = as.logical(bytes),
    M = {
      unit <- c(D = 86400, s = 1, ms = 1e-3, us = 1e-6, ns = 1e-9)[sub(".*[[](.*)]", "\\1", layout)]
      seconds <- replace(whole(), whole() == -2^63, NA) * unname(unit)
      if (all(seconds %% 86400 == 0, na.rm = TRUE)) .Date(seconds / 86400) else .POSIXct(seconds, "UTC")
    },
    U = apply(matrix(readBin(bytes, "integer", count * size), size), 2, function(s) intToUtf8(s[s > 0])),
    unfit("An array of ", layout, " can't be passed to R")
  )
  if (length(shape) < 2) value else aperm(array(value, rev(unlist(shape))))
}

decode_column <- function(items) {
  simplified(lapply(items, function(item) if (!identical(item, NaN)) item))
}

decode_frame <- function(index, names, ...) {
  columns <- lapply(list(...), function(column) if (is.double(column)) replace(column, is.nan(column), NA) else column)
  rows <- if (is.character(index)) make.unique(index) else seq_along(index)
  structure(columns, names = as.character(names), row.names = rows, class = "data.frame")
}

decode <- function(data) {
  if (!is.list(data)) return(if (is.integer(data)) as.double(data) else data)
  parts <- function(from = 2) decode_all(data[-seq_len(from - 1)])
  steps <- function(start, stop, step, ...) start + step * (seq_len(max(0, ceiling((stop - start) / step))) - 1)
  switch(data[[1]],
    known = if (data[[2]] %% 2) state$lent[[data[[2]] %/% 2]] else decode(state$theirs[[sprintf("%d", data[[2]])]]),
    list = , set = decode_list(data[-(1:2)]),
    deque = decode_list(data[-(1:3)]),
    tuple = parts(),
    dict = , OrderedDict = , Counter = {
      pairs <- parts(3)
      keys <- seq_along(pairs) %% 2 == 1
      structure(pairs[!keys], names = as.character(pairs[keys]))
    },
    int = , float = as.numeric(data[[2]]),
    complex = do.call(function(real, imaginary) complex(real = real, imaginary = imaginary), parts()),
    range = , pandas.RangeIndex = do.call(steps, parts()),
    date = as.Date(data[[2]]),
    datetime = as.POSIXct(data[[2]], format = "%Y-%m-%dT%H:%M:%OS"),
    Path = data[[2]],
    handle = function(...) call_back(data[[2]], list(...)),
    r.atomic = , r.vector = do.call(decode_vector, parts()),
    numpy.array = do.call(decode_array, parts(3)),
    numpy.scalar = do.call(decode_array, parts()),
    pandas.NA = , pandas.NaT = NULL,
    pandas.Index = decode(data[[2]]),
    pandas.Series = decode(data[[3]]),
    pandas.array = decode_column(decode(data[[3]])),
    pandas.Categorical = {
      levels <- decode(data[[3]][[2]])
      codes <- decode(data[[2]])
      factor(levels[ifelse(codes < 0, NA_real_, codes + 1)], levels, ordered = data[[3]][[3]])
    },
    pandas.DataFrame = do.call(decode_frame, parts(3)),
    unfit("A value of this kind (", data[[1]], ") can't be passed to R. Use plain data, or a lambda")
  )
}
