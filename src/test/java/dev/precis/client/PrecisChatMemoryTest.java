package dev.precis.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.image.Image;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.AudioContent;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.CustomMessage;
import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.data.message.PdfFileContent;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.data.message.VideoContent;
import dev.precis.message.Format;
import dev.precis.message.Json;
import dev.precis.testing.Messages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PrecisChatMemoryTest {
  private final Precis precis = SharedStack.client();
  private final String id = SharedStack.newId();
  private final PrecisChatMemory memory = PrecisChatMemory.of(precis, id);

  /** What another process would find. */
  private List<ChatMessage> stored() {
    var unused = memory.messages();
    return PrecisChatMemory.of(precis, id).messages();
  }

  private static ToolExecutionRequest call(String id, String arguments) {
    return ToolExecutionRequest.builder().id(id).name("look").arguments(arguments).build();
  }

  private static List<ChatMessage> chat(int turns) {
    List<ChatMessage> messages = new ArrayList<>();
    for (int turn = 1; turn <= turns; turn++) {
      messages.add(UserMessage.from(Messages.words("Question " + turn, 100)));
      messages.add(AiMessage.from(Messages.words("Answer " + turn, 100)));
    }
    return messages;
  }

  @Test
  void aSessionThatHasNotBegunIsEmptyAndCanBeCleared() {
    memory.clear();
    assertThat(memory.messages()).isEmpty();
  }

  @Test
  void everyKindOfMessageComesBackEqual() {
    Image linked = Image.builder().url("https://example.com/a.png").mimeType("image/png").build();
    List<ChatMessage> messages =
        List.of(
            SystemMessage.builder().text("Be brief.").attributes(Map.of("cache", true)).build(),
            UserMessage.builder()
                .name("ada")
                .addContent(TextContent.from("Look 😀"))
                .addContent(ImageContent.from("aGk=", "image/png", ImageContent.DetailLevel.HIGH))
                .addContent(ImageContent.from(linked))
                .addContent(AudioContent.from("aGk=", "audio/wav"))
                .addContent(VideoContent.from("https://example.com/a.mp4"))
                .addContent(PdfFileContent.from("aGk=", "application/pdf"))
                .attributes(Map.of("cache_control", "ephemeral"))
                .build(),
            AiMessage.builder()
                .text("Looking.")
                .thinking("Hm.")
                .attributes(
                    Map.of("thinking_signature", "c2ln", "redacted_thinking", List.of("a", "b")))
                .toolExecutionRequests(
                    List.of(call("c1", "{ \"n\": 1.50 }"), call("c2", "{broken")))
                .build(),
            ToolExecutionResultMessage.from("c1", "look", ""),
            ToolExecutionResultMessage.builder()
                .id("c2")
                .toolName("look")
                .contents(TextContent.from("It broke:"), ImageContent.from("aGk=", "image/png"))
                .isError(true)
                .build(),
            AiMessage.from(call(null, "{}")),
            ToolExecutionResultMessage.from(null, "look", "nothing"),
            AiMessage.builder().attributes(Map.of("thinking_signature", "c2ln")).text("").build(),
            AiMessage.builder()
                .thinking("Unsigned.")
                .text("Done.")
                .attributes(Map.of("n", 1))
                .build());
    memory.add(messages);

    assertThat(stored()).isEqualTo(messages);
  }

  @Test
  void theSameSystemMessageIsStoredOnceAndAnotherReplacesIt() {
    UserMessage hello = UserMessage.from("Hello.");
    memory.add(hello, SystemMessage.from("A"), SystemMessage.from("A"));
    memory.add(SystemMessage.from("A"));
    assertThat(stored()).containsExactly(SystemMessage.from("A"), hello);
    assertThat(precis.session(id).status().lastSeq()).isEqualTo(2);

    for (String text : List.of("B", "A")) {
      memory.add(SystemMessage.from(text));
      assertThat(stored()).containsExactly(SystemMessage.from(text), hello);
    }
    memory.add(chat(5));
    var unused = memory.messages();
    assertThat(precis.session(id).compact().kind()).isEqualTo(Outcome.Kind.COMPACTED);
    assertThat(SystemMessage.findAll(stored())).containsExactly(SystemMessage.from("A"));
  }

  @Test
  void aSystemMessageThatChangesEveryTurnDoesNotFillTheSession() {
    for (int second = 0; second < 10; second++) {
      SystemMessage system = SystemMessage.from("The time is 12:00:0" + second);
      memory.add(system);
      assertThat(memory.messages()).containsExactly(system);
      assertThat(stored()).containsExactly(system);
    }
    memory.add(chat(5));

    assertThat(memory.messages()).hasSize(11);
    assertThat(precis.session(id).compact().kind()).isEqualTo(Outcome.Kind.COMPACTED);
    assertThat(precis.session(id).status().messages()).isEqualTo(memory.messages().size());
  }

  @Test
  void aTokenLimitIsMetByCompacting() {
    PrecisChatMemory limited = PrecisChatMemory.of(precis, id, 900);
    List<ChatMessage> chat = chat(8);
    limited.add(chat);

    assertThat(limited.messages()).hasSize(5).endsWith(chat.get(15));
    assertThat(precis.session(id).status().tokenEstimate()).isLessThanOrEqualTo(900);
  }

  @Test
  void setAppendsWhatGoesOnAndErasesNothingUnlessCleared() {
    memory.add(chat(5));
    var unused = memory.messages();
    precis.session(id).compact();
    List<ChatMessage> longer = new ArrayList<>(memory.messages());
    longer.add(UserMessage.from("More."));
    memory.set(longer);
    assertThat(stored()).isEqualTo(longer);
    assertThat(precis.session(id).status().lastSeq()).isEqualTo(11);

    assertThatThrownBy(() -> memory.set(longer.subList(0, longer.size() - 1)))
        .hasMessageContaining("call clear() first");
    assertThatThrownBy(() -> memory.set(UserMessage.from("Anew.")))
        .hasMessageContaining("messages()[0]");
    assertThat(precis.session(id).status().lastSeq()).isEqualTo(11);

    memory.clear();
    memory.set(SystemMessage.from("New."), UserMessage.from("Anew."));
    assertThat(stored()).containsExactly(SystemMessage.from("New."), UserMessage.from("Anew."));

    memory.clear();
    assertThat(stored()).isEmpty();
  }

  @Test
  void aRewrittenResultIsShownInItsPlaceAndTheSessionKeepsTheOriginal() {
    List<ChatMessage> step =
        List.of(
            AiMessage.from(call("c", "{}")), ToolExecutionResultMessage.from("c", "look", "ok"));
    memory.add(chat(1).get(0));
    memory.add(step);
    List<ChatMessage> wanted = new ArrayList<>(memory.messages());
    wanted.set(2, ToolExecutionResultMessage.from("c", "look", "rolled back"));

    memory.set(wanted);
    memory.add(step);

    wanted.addAll(step);
    assertThat(memory.messages()).isEqualTo(wanted);
    assertThat(stored().get(2)).isEqualTo(step.get(1));
  }

  @Test
  void aSetThatIsRefusedChangesNothing() {
    memory.add(chat(1));
    List<ChatMessage> chat = chat(1);

    assertThatThrownBy(() -> memory.set(chat.get(0), chat.get(1), CustomMessage.from(Map.of())))
        .hasMessageContaining("CustomMessage");
    assertThatThrownBy(
            () -> memory.set(chat.get(0), chat.get(1), UserMessage.from("x".repeat(20 << 20))))
        .hasMessageStartingWith("too_large");
    assertThat(stored()).isEqualTo(chat);
  }

  @Test
  void theAsynchronousCallsDoTheSame() {
    memory.setAsync(chat(1)).thenCompose(done -> memory.addAsync(chat(2).subList(2, 4))).join();

    assertThat(memory.messagesAsync().join()).isEqualTo(chat(2));
  }

  @Test
  void aSessionFromAnotherWriterIsRead() {
    Session other = precis.session(id, Format.ANTHROPIC);
    other.system("Be brief.");
    other.user("Look.");
    other.append(
        Json.parse(
            "{\"role\":\"assistant\",\"content\":[{\"type\":\"tool_use\",\"id\":\"c1\",\"name\":\"look\",\"input\":{}}]}"),
        Json.parse(
            "{\"role\":\"user\",\"content\":[{\"type\":\"tool_result\",\"tool_use_id\":\"c1\"}]}"));
    other.context();

    assertThat(memory.messages())
        .containsExactly(
            SystemMessage.from("Be brief."),
            UserMessage.from("Look."),
            AiMessage.from(call("c1", "{}")),
            ToolExecutionResultMessage.from("c1", null, ""));
  }

  @Test
  void aRecallThatFailsTellsTheModelAndDoesNotEndTheTurn() {
    assertThat(memory.recallTools().search("default", "needle"))
        .startsWith("Recall failed (unknown_session)");
  }

  @Test
  void recallGivesALongMessageInBoundedParts() {
    String whole = "needle " + "😀".repeat(5_000);
    memory.add(UserMessage.from(whole));
    RecallTools tools = memory.recallTools();

    StringBuilder read = new StringBuilder();
    for (Integer offset = 0; offset != null; ) {
      JsonNode part = Json.parse(tools.message("default", 1, offset));
      assertThat(part.path("text").asText()).hasSizeLessThanOrEqualTo(RecallTools.MOST_CHARS);
      read.append(part.path("text").asText());
      offset = part.has("next_offset") ? part.path("next_offset").asInt() : null;
    }
    assertThat(read).hasToString(whole);
    assertThat(tools.search("default", "needle")).contains("needle").hasSizeLessThan(1_000);
    assertThat(tools.search("default", "?!")).doesNotContain("needle");
    assertThat(tools.message("default", 2, null)).isEqualTo("There is no message with seq 2.");
    assertThat(tools.message("default", -1, -1)).isEqualTo("There is no message with seq -1.");
  }
}
