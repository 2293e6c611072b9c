package dev.precis.audit;

import dev.precis.session.Checkpoint;

/** A checkpoint as a user names it: by its number, or by its id in any letter case. */
public record CheckpointName(String text) {

  /** The only checkpoint that it can name; 0 if there is none. */
  public int number() {
    return isNumber() ? Integer.parseInt(text) : Checkpoint.numberIn(text);
  }

  public boolean names(Checkpoint checkpoint) {
    return isNumber() ? checkpoint.number() == number() : checkpoint.id().equalsIgnoreCase(text);
  }

  private boolean isNumber() {
    return text.matches("\\d{1,9}");
  }
}
