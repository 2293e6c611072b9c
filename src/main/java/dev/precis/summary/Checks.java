package dev.precis.summary;

import dev.precis.message.Texts;
import dev.precis.session.Result.Cause;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Decides whether a reply is a finished summary with content. */
final class Checks {
  private static final Pattern WORD =
      Pattern.compile(
          "[\\u0E00-\\u0EFF\\u2E80-\\u9FFF]{1,2}|[\\p{L}\\p{M}\\p{N}&&[^\\u0E00-\\u0EFF\\u2E80-\\u9FFF]]+");
  private static final Pattern DANGLING =
      Pattern.compile(
          "(?:[,(\\[{，、（]|\\n(?:[-*]|\\d{1,2}\\.|#{1,6})|\\b(?:and|the|with|because))\\z");

  private Checks() {}

  /**
   * What is wrong with a reply, if anything.
   *
   * @param text the summary in it
   * @param shown the messages that the request held
   */
  static Optional<Failure> fault(
      Reply reply, String text, Assignment assignment, Prompt prompt, String shown) {
    return switch (reply.ending()) {
      case OUTPUT_LIMIT, WINDOW_FULL ->
          fault(
              Cause.UNFINISHED_SUMMARY,
              text.isEmpty()
                  ? "the model spent its whole output limit on reasoning; raise max_tokens"
                  : "the reply was cut off at the output limit; raise max_tokens");
      case BROKEN_OFF -> fault(Cause.UNFINISHED_SUMMARY, "the model stopped before it was done");
      case REFUSED -> fault(Cause.REFUSED, "the model or its content filter declined the text");
      case TOOL_CALL -> fault(Cause.NOT_A_SUMMARY, "the reply is a tool call");
      case FINISHED -> inText(text, assignment, prompt, shown);
    };
  }

  private static Optional<Failure> inText(
      String text, Assignment assignment, Prompt prompt, String shown) {
    if (text.isEmpty()) {
      return fault(Cause.EMPTY_SUMMARY, "the reply is empty, or holds only reasoning");
    }
    if (!assignment.shrinksTheContext(text)) {
      return fault(Cause.SUMMARY_TOO_LONG, "the summary is no shorter than what it would replace");
    }
    Outline outline = Outline.of(text);
    List<Outline.Block> sections = outline.sections();
    boolean sectioned =
        sections.stream().map(Outline.Block::title).distinct().count() >= Section.values().length;
    List<String> bodies = bodies(text, outline, sectioned);
    if (!hasContent(bodies)) {
      return fault(Cause.EMPTY_SUMMARY, "the reply has no content beyond headings or a few words");
    } else if (refuses(text, bodies, sectioned)) {
      return fault(Cause.REFUSED, "the reply is a refusal");
    } else if (Phrases.callsATool(text)) {
      return fault(Cause.NOT_A_SUMMARY, "the reply is a tool call");
    } else if (echoes(text, prompt, shown, assignment.previous())) {
      return fault(Cause.NOT_A_SUMMARY, "the reply repeats the prompt or the conversation");
    } else if (loops(text)) {
      return fault(Cause.NOT_A_SUMMARY, "the reply repeats itself");
    } else if (!sectioned && Phrases.carriesOnTheChat(text)) {
      return fault(Cause.NOT_A_SUMMARY, "the reply continues the conversation");
    } else if (!sectioned && assignment.policy().prompt() == null) {
      return fault(Cause.NOT_A_SUMMARY, "the reply lacks the five sections");
    } else if (breaksOff(text, sectioned ? bodies : List.of())) {
      return fault(Cause.UNFINISHED_SUMMARY, "the reply breaks off in the middle");
    }
    return Optional.empty();
  }

  /** What stands under the headings. In free text a short line may be content, not a heading. */
  private static List<String> bodies(String text, Outline outline, boolean sectioned) {
    List<Outline.Block> blocks = sectioned ? outline.sections() : outline.blocks();
    if (!sectioned && text.lines().count() == 1 && !text.startsWith("#")) {
      return List.of(text);
    }
    return blocks.stream().map(block -> block.body().strip()).toList();
  }

  private static boolean hasContent(List<String> bodies) {
    List<String> said = bodies.stream().filter(body -> !Phrases.isPlaceholder(body)).toList();
    // One short phrase under every heading is "none" in some language.
    boolean alike = said.size() > 2 && Set.copyOf(said).size() == 1 && said.get(0).length() < 24;
    return !alike && WORD.matcher(String.join(" ", said)).results().limit(3).count() == 3;
  }

  private static boolean refuses(String text, List<String> bodies, boolean sectioned) {
    long refusals = bodies.stream().filter(Phrases::refuses).count();
    long others = bodies.stream().filter(body -> !Phrases.isPlaceholder(body)).count() - refusals;
    return refusals > others || (!sectioned && Phrases.refuses(text));
  }

  private static boolean echoes(String text, Prompt prompt, String shown, String previous) {
    Echo echo = new Echo(text);
    return text.contains("<precis:")
        || text.contains("</precis:")
        || echo.repeats(prompt.instructions(), 0.6)
        || (echo.repeats(shown, 0.9) && !echo.repeats(previous, 0.5));
  }

  /** Whether four fifths of the text, or of its end, were already said in the same words. */
  private static boolean loops(String text) {
    return isRepetitive(Texts.head(text, 20_000)) || isRepetitive(Texts.tail(text, 1_500));
  }

  private static boolean isRepetitive(String text) {
    Set<String> stretches = new HashSet<>();
    int count = text.length() - 24;
    for (int i = 0; i < count && stretches.size() * 5 < count; i++) {
      stretches.add(text.substring(i, i + 24));
    }
    return count >= 150 && stretches.size() * 5 < count;
  }

  private static boolean breaksOff(String text, List<String> bodies) {
    String lastLine = text.substring(text.lastIndexOf('\n') + 1);
    return Reading.fences(text) % 2 == 1
        || (text.startsWith("{") && !text.contains("}"))
        || (text.startsWith("{\"") && !text.endsWith("}"))
        || DANGLING.matcher(Texts.tail(text, 16)).find()
        || (lastLine.startsWith("#") && !lastLine.contains(":"))
        || (!bodies.isEmpty() && bodies.get(bodies.size() - 1).isEmpty());
  }

  private static Optional<Failure> fault(Cause cause, String detail) {
    return Optional.of(new Failure(cause, detail));
  }
}
