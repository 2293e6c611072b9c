package dev.precis.summary;

import dev.precis.session.Summary;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes the summary out of what a model wrapped around it. */
final class Reading {
  private static final String THOUGHT = "(?:think|thinking|thought|reasoning|analysis|scratchpad)";
  private static final Pattern OPENS_THOUGHT =
      Pattern.compile("(?i)<(" + THOUGHT + ")>|\\[(THINK)]|<\\|channel\\|>analysis");

  /** Some chat templates open the block themselves, so that the reply only closes it. */
  private static final Pattern CLOSES_THOUGHT = Pattern.compile("</think>[ \\t]*(?:\\n|$)");

  private static final Pattern PREAMBLE =
      Pattern.compile(
          "(?i)(?:(?:sure|certainly|of course|okay|ok)[,.!] ?)?(?:here(?:['’]s| is)|below is)"
              + "[^\\n:]{0,80}summary[^\\n:]{0,80}[:.]\\s+");
  private static final Pattern FENCED =
      Pattern.compile(
          "(?s)(?:[^\\n`]{0,160}\\n+)?```(?:markdown|md|text)?[ \\t]*\\n(.*)\\n```[^`]{0,200}");
  private static final Pattern TAGGED = Pattern.compile("(?s)<(summary|precis:summary)>(.*)</\\1>");

  private Reading() {}

  static String summaryIn(String reply) {
    String text = withoutThoughts(withoutControls(reply).strip());
    Matcher preamble = PREAMBLE.matcher(text + "\n");
    if (preamble.lookingAt()) {
      text = text.substring(Math.min(preamble.end(), text.length()));
    }
    Matcher fenced = FENCED.matcher(text);
    if (fenced.matches() && fenced.group(1).length() * 3 > text.length() * 2) {
      text = fenced.group(1).strip();
    }
    Matcher tagged = TAGGED.matcher(text);
    text = tagged.matches() ? tagged.group(2) : text;
    // A model may copy the frame of a summary that it saw in the conversation.
    return new Summary(text).text().strip();
  }

  /** How many lines open or close a code block. */
  static long fences(String text) {
    return text.lines()
        .map(String::strip)
        .filter(line -> line.startsWith("```") && line.lastIndexOf("```") < 3)
        .count();
  }

  /** Also without a byte-order mark, or half a surrogate pair. */
  private static String withoutControls(String reply) {
    StringBuilder text = new StringBuilder();
    int copied = 0;
    for (int i = 0, c; i < reply.length(); i += Character.charCount(c)) {
      c = reply.codePointAt(i);
      if (Character.isISOControl(c)
          ? c != '\n' && c != '\t'
          : c == 0xFEFF || (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE)) {
        text.append(reply, copied, i);
        copied = i + 1;
      }
    }
    return copied == 0 ? reply : text.append(reply, copied, reply.length()).toString();
  }

  private static String withoutThoughts(String reply) {
    int from = 0;
    Matcher opening = OPENS_THOUGHT.matcher(reply);
    while (opening.region(from, reply.length()).lookingAt()) {
      String closing =
          opening.group(1) != null
              ? "</" + opening.group(1) + ">"
              : opening.group(2) != null ? "[/THINK]" : "<|channel|>final<|message|>";
      int end = reply.indexOf(closing, from);
      if (end < 0) {
        return "";
      }
      from = new Ascii(" \t\n").skip(reply, end + closing.length());
    }
    Matcher closing = CLOSES_THOUGHT.matcher(reply);
    boolean closedOnly = from == 0 && closing.find() && !reply.startsWith("#");
    return reply.substring(closedOnly ? closing.end() : from).strip();
  }
}
