package dev.precis.config;

import dev.precis.message.BadInputException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A value as the user wrote it.
 *
 * @param place a file and line, a variable, or {@code --set}
 * @param folder what a relative path in it starts from
 */
record Given(Key key, String text, String place, Path folder) {
  static final String SET = "--set";

  /** In an open section an empty value may be meant, so only {@code --set KEY=} takes one back. */
  boolean resets() {
    return place.equals(SET) && text.isBlank();
  }

  /** The value, or nothing if it is blank, which asks for the default. */
  <T> Optional<T> as(Type<T> type) {
    if (text.isBlank()) {
      return Optional.empty();
    }
    try {
      return Optional.of(type.reader().read(text, folder).orElseThrow(() -> notA(type)));
    } catch (IllegalArgumentException malformed) {
      throw notA(type);
    }
  }

  /** A refusal that names the place and the key, and goes on with these words. */
  BadInputException refusal(String complaint) {
    return new BadInputException(key + " " + complaint).at(place);
  }

  private BadInputException notA(Type<?> type) {
    String shown = type.quotable() ? BadInputException.quote(text) : "not valid";
    return refusal("is " + shown + "; use " + type.wanted());
  }

  /** Leaves out the text, which may be a secret. */
  @Override
  public String toString() {
    return place + ": " + key;
  }
}
