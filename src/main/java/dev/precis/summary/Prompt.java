package dev.precis.summary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.precis.message.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * One request to a model. It is only ever concatenated, so no text in it is a template.
 *
 * @param instructions the system message, which holds nothing from the conversation
 * @param pieces the user message, apart, so that no second copy of the text waits for the model
 */
record Prompt(String instructions, List<String> pieces) {
  static final String CLOSE_MESSAGE = "\n</precis:message>\n";

  private static final String BUILT_IN = resource("built-in.txt");
  private static final String FRAME = resource("frame.txt");

  /** The start of one of the prompt's own tags, or of a chat template's control token. */
  private static final Pattern STRUCTURE =
      Pattern.compile(
          "(?i)<(?=[\\s/]{0,8}precis:|[|｜][\\w▁]{1,40}[|｜]>|(?:start|end)_of_turn>|</?SYS>>)");

  private static final Pattern INSTRUCTION_TOKEN =
      Pattern.compile("\\[(?=/?(?:INST|SYSTEM_PROMPT)])");

  /** The ASCII characters that can come second in either of those patterns. */
  private static final Ascii SECOND = new Ascii(" \t\n\u000B\f\r/|<pPsSeEI");

  private static final Ascii SAFE_IN_TAG = Ascii.alphanumericAnd("_.:/-");
  private static final Pattern UNSAFE_IN_TAG = Pattern.compile("[^\\p{L}\\p{N}_.:/-]");

  /** NUL ends a string in some servers, and half a surrogate pair is not UTF-8. */
  private static final Pattern UNSENDABLE = Pattern.compile("[\\x00\\p{Cs}]");

  /**
   * The request for one chunk.
   *
   * @param soFar the summary of all that came before the chunk; empty if nothing did
   */
  static Prompt of(Assignment assignment, String soFar, List<String> chunk, long targetTokens) {
    String custom = assignment.policy().prompt();
    String summary =
        soFar.isEmpty() ? "" : "<precis:summary>\n" + inert(soFar) + "\n</precis:summary>\n";
    // The size makes two cuts of one session differ early, so that a server which leaves a cached
    // prefix out of its usage does not seem to have dropped text.
    String open =
        "<precis:conversation size=\"" + chunk.stream().mapToInt(String::length).sum() + "\">\n";
    String focus =
        assignment.focus().isEmpty()
            ? ""
            : "Give most room to this subject:\n<precis:focus>\n"
                + inert(assignment.focus())
                + "\n</precis:focus>\n";
    String ask = "Write the summary now, in at most " + Math.max(targetTokens / 2, 10) + " words.";
    List<String> pieces = new ArrayList<>(List.of(summary, open));
    pieces.addAll(chunk);
    pieces.add("</precis:conversation>\n" + focus + ask);
    return new Prompt((custom == null ? BUILT_IN : custom.strip()) + "\n\n" + FRAME, pieces);
  }

  /** The user message. */
  String material() {
    return String.join("", pieces);
  }

  /** The same request, with what was wrong with the reply to it. */
  Prompt repairing(String fault) {
    List<String> more = new ArrayList<>(pieces);
    more.add("\nYour last reply was not used: " + fault + ". Write it again.");
    return new Prompt(instructions, more);
  }

  long mostTokens() {
    return Tokens.atMost(instructions) + Tokens.atMost(material());
  }

  static String openMessage(Passage passage, boolean continued) {
    return "<precis:message from=\""
        + passage.source().label()
        + "\""
        + attribute("tool", passage.tool())
        + attribute("call", passage.callId())
        + (continued ? " continued=\"true\">\n" : ">\n");
  }

  /** The text as it is, but for anything that could pass for the prompt's structure. */
  static String inert(String text) {
    String sendable = isSendable(text) ? text : UNSENDABLE.matcher(text).replaceAll("\uFFFD");
    return escaped(escaped(sendable, '<', STRUCTURE, "&lt;"), '[', INSTRUCTION_TOKEN, "&#91;");
  }

  /** Neither test reads a text of Latin-1 one character at a time, once it is compiled. */
  private static boolean isSendable(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (Character.isSurrogate(c)
          && !Character.isSurrogatePair(c, Ascii.at(text, i + 1))
          && !Character.isSurrogatePair(Ascii.at(text, i - 1), c)) {
        return false;
      }
    }
    return text.indexOf(0) < 0;
  }

  /** Looking for the first character is many times quicker than trying the pattern at each. */
  private static String escaped(String text, char first, Pattern pattern, String escape) {
    for (int at = text.indexOf(first); at >= 0; at = text.indexOf(first, at + 1)) {
      char second = Ascii.at(text, at + 1);
      if ((SECOND.has(second) || second == '｜')
          && pattern.matcher(text).region(at, text.length()).lookingAt()) {
        return pattern.matcher(text).replaceAll(escape);
      }
    }
    return text;
  }

  private static String attribute(String name, String value) {
    String safe = Texts.head(value, 64);
    if (SAFE_IN_TAG.skip(safe, 0) < safe.length()) {
      safe = UNSAFE_IN_TAG.matcher(safe).replaceAll("_");
    }
    return safe.isEmpty() ? "" : " " + name + "=\"" + safe + "\"";
  }

  private static String resource(String name) {
    try (InputStream in = Objects.requireNonNull(Prompt.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
