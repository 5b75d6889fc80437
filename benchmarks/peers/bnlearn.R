# Rscript bnlearn.R TABLE TARGET TASK RUNS [PARENT>CHILD ...]: prints the best time and the answer.
suppressPackageStartupMessages(library(bnlearn))
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[1], colClasses = "factor")
target <- arguments[2]
task <- arguments[3]
fold <- ceiling(seq_len(nrow(data)) * 10 / nrow(data))

if (task == "expert") {
  graph <- empty.graph(names(data))
  arcs(graph) <- do.call(rbind, strsplit(arguments[-(1:4)], ">"))
}

# predict() on a general network reads only the parents, so each class's likelihood is compared.
by_likelihood <- function(fitted, test) {
  classes <- levels(test[[target]])
  nodes <- c(target, children(fitted, target))
  scores <- sapply(classes, function(class) {
    test[[target]][] <- class
    logLik(fitted, test, nodes = nodes, by.sample = TRUE)
  })
  classes[max.col(scores, "first")]
}

accuracy <- function(number) {
  training <- data[fold != number, ]
  test <- data[fold == number, ]
  predicted <- switch(task,
    expert = by_likelihood(bn.fit(graph, training, replace.unidentifiable = TRUE), test),
    nb = predict(bn.fit(naive.bayes(training, target), training), test),
    tan = predict(bn.fit(tree.bayes(training, target), training, replace.unidentifiable = TRUE), test)
  )
  sum(predicted == test[[target]], na.rm = TRUE) / nrow(test)
}

best <- Inf
for (run in seq_len(as.integer(arguments[4]))) {
  start <- Sys.time()
  answer <- if (task == "search") tabu(data, score = "bic") else mean(sapply(1:10, accuracy))
  best <- min(best, as.numeric(Sys.time() - start, units = "secs"))
}
cat(best, if (task == "search") score(answer, data, type = "bic") / nrow(data) else answer, "\n")
