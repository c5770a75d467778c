package dev.faro.tools.chaos;

/** What a round's shuffles travel as. Like its {@link Setup}, it holds for a whole application. */
enum FrameKind {
  COLUMNS("columns", false, false),
  SEALED_OPAQUE("sealed-opaque", true, true),
  SEALED("sealed", true, false),
  OPAQUE("opaque", false, true);

  final String label;
  final boolean sealed;
  final boolean opaque;

  FrameKind(String label, boolean sealed, boolean opaque) {
    this.label = label;
    this.sealed = sealed;
    this.opaque = opaque;
  }
}
