package dev.precis.summary;

import static dev.precis.summary.Folds.assistant;
import static dev.precis.summary.Folds.prose;
import static dev.precis.summary.Folds.user;
import static dev.precis.testing.ScriptedModelReply.summary;
import static dev.precis.testing.ScriptedModelReply.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.precis.session.Policy;
import dev.precis.session.Summary;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.constraints.IntRange;

class AnyTextTest {
  @Provide
  Arbitrary<String> texts() {
    Arbitrary<String> marks =
        Arbitraries.of(
            "\n",
            " ",
            "## ",
            "- ",
            "```",
            "**",
            "\\",
            "\"",
            ":",
            "=",
            "/",
            "<",
            ">",
            "。",
            "\uD83D",
            "😀",
            "İ",
            "password",
            "token",
            "Authorization",
            "://",
            "@",
            "must ",
            "Error:",
            "{",
            "Goal",
            "A1234",
            " → ",
            "\n\n## Identifiers seen earlier\n");
    return Arbitraries.frequencyOf(
            Tuple.of(4, marks), Tuple.of(1, Arbitraries.strings().ofMaxLength(8)))
        .list()
        .ofMaxSize(80)
        .map(parts -> String.join("", parts));
  }

  @Property(tries = 1_000, seed = "7")
  void anyTextGivesASummaryWithinItsBudget(
      @ForAll("texts") String said,
      @ForAll("texts") String result,
      @ForAll("texts") String previous,
      @ForAll @IntRange(min = 47, max = 400) int budget) {
    Summary summary =
        Folds.of(user(said), assistant(result), assistant(prose(1, 400)))
            .tool("t", said, result)
            .after(Summary.of(previous, List.of()))
            .focus(said)
            .budget(budget)
            .extracted();

    assertThat(Policy.DEFAULT.tokens(summary.content())).isLessThanOrEqualTo(budget);
  }

  @Property(tries = 1_000, seed = "7")
  void aChunkStaysWithinItsTokensWhetherOrNotAllOfItWasCounted(
      @ForAll("texts") String first,
      @ForAll("texts") String second,
      @ForAll @IntRange(min = 128, max = 1_500) int tokens) {
    Chunks chunks =
        new Chunks(
            List.of(
                new Passage(Passage.Source.USER, first),
                new Passage(Passage.Source.USER, "☃".repeat(second.length()))));

    while (!chunks.isEmpty()) {
      Chunks.Chunk chunk = chunks.peek(tokens);
      assertThat(Tokens.atMost(chunk.text())).isBetween(1L, (long) tokens);
      chunks.shown(chunk);
    }
  }

  @Property(tries = 1_000, seed = "7")
  void aSieveStopsWhereverAMarkEndsAndNowhereElse(@ForAll("texts") String text) {
    List<String> marks = List.of("PASSWORD", "://", "a1", "goal");
    Sieve sieve = new Sieve(marks);

    for (int last = 0; last < text.length(); last++) {
      String read = text.substring(0, last + 1);
      assertThat(sieve.next(text, last) == last)
          .isEqualTo(marks.stream().anyMatch(mark -> read.matches("(?is).*" + mark)));
    }
  }

  @Property(tries = 1_000, seed = "7")
  void aCopyIsAnEchoHoweverItsWhiteSpaceRuns(@ForAll("texts") String text) {
    Echo echo = new Echo("Begin " + text + " end");
    String respaced = text.replace('\n', ' ').replace(" ", "\t\r\n");

    assertThat(echo.repeats("Before. Begin  " + respaced + "\nend. After.", 1)).isTrue();
    assertThat(echo.repeats("Before. Begin" + respaced.trim() + "end. After.", 1)).isFalse();
  }

  @Property(tries = 1_000, seed = "7")
  void anyReplyCanBeTrimmedToALength(
      @ForAll("texts") String reply, @ForAll @IntRange(min = 20, max = 200) int length) {
    assertThat(Trim.sections(Reading.summaryIn(reply), text -> text.length() <= length))
        .hasSizeLessThanOrEqualTo(length);
  }
}
