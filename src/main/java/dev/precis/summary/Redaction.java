package dev.precis.summary;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Takes the credentials out of one fold's texts. It remembers those that it finds, so a password
 * that is labelled in one message is also taken from another where it stands alone.
 */
final class Redaction {
  static final String MARK = "[redacted]";

  /** Each remembered credential costs one more search of every text. */
  private static final int MOST_REMEMBERED = 32;

  private final Set<String> remembered = new LinkedHashSet<>();

  List<Passage> of(List<Passage> passages) {
    List<Passage> clean = new ArrayList<>(passages.size());
    passages.forEach(passage -> clean.add(passage.with(withoutRecognized(passage.text()))));
    clean.replaceAll(passage -> passage.with(withoutRemembered(passage.text())));
    return clean;
  }

  String of(String text) {
    return withoutRemembered(withoutRecognized(text));
  }

  /** The words that hold no credential that was found before. */
  List<String> without(List<String> words) {
    return remembered.isEmpty()
        ? words
        : words.stream().filter(word -> withoutRemembered(word).equals(word)).toList();
  }

  private String withoutRecognized(String text) {
    List<Credentials.Span> spans = Credentials.in(text);
    if (spans.isEmpty()) {
      return text;
    }
    StringBuilder clean = new StringBuilder(text.length());
    int copied = 0;
    for (Credentials.Span span : spans) {
      clean.append(text, copied, span.from()).append(MARK);
      copied = span.to();
      remember(text.substring(span.from(), span.to()));
    }
    return clean.append(text, copied, text.length()).toString();
  }

  /** A password such as "postgres" is also an ordinary word, so only unusual ones are kept. */
  private void remember(String secret) {
    if (remembered.size() < MOST_REMEMBERED
        && secret.length() >= 7
        && secret.length() <= 256
        && Credentials.mixesLettersAndDigits(secret)) {
      remembered.add(secret);
    }
  }

  private String withoutRemembered(String text) {
    String clean = text;
    for (String secret : remembered) {
      clean = clean.replace(secret, MARK);
    }
    return clean;
  }
}
