package dev.faro.tools.chaos;

/** What is set for a whole application, and so changes only between blocks of rounds. */
enum Setup {
  PLAIN("one copy"),
  REPLICATED("replicas"),
  DYNAMIC("dynamic allocation");

  final String label;

  Setup(String label) {
    this.label = label;
  }
}
