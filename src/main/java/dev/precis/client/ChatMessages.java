package dev.precis.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ChatMessageDeserializer;
import dev.langchain4j.data.message.ChatMessageSerializer;
import dev.langchain4j.data.message.CustomMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.precis.message.BadInputException;
import dev.precis.message.Format;
import dev.precis.message.Json;
import dev.precis.message.Message;
import dev.precis.message.Part;
import dev.precis.message.SystemField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * LangChain4j's messages as OpenAI's, and back, for any provider. That format has one message for
 * each of LangChain4j's, and keeps a call's arguments as the model wrote them. Signed thinking is
 * written as Anthropic's blocks, which Précis leaves out of a context once they are stale.
 */
final class ChatMessages {
  /** The field for a message's attributes, and the name of a system message that was added here. */
  private static final String OWN = "langchain4j";

  private static final String SIGNATURE = "thinking_signature";
  private static final String REDACTED = "redacted_thinking";

  private ChatMessages() {}

  static ObjectNode write(ChatMessage message) {
    ObjectNode json = Json.object();
    if (message instanceof SystemMessage system) {
      json.setAll(
          (ObjectNode)
              SystemField.of(Format.OPENAI, TextNode.valueOf(system.text())).json().tree());
      json.put("name", OWN);
      return with(system.attributes(), json);
    } else if (message instanceof UserMessage user) {
      json.put("role", "user").set("content", ChatContents.write(user.contents()));
      return with(user.attributes(), user.name() == null ? json : json.put("name", user.name()));
    } else if (message instanceof ToolExecutionResultMessage result) {
      json.put("role", "tool").put("tool_call_id", result.id()).put("name", result.toolName());
      json.set("content", ChatContents.write(result.contents()));
      return with(
          result.attributes(),
          result.isError() == null ? json : json.put("error", result.isError()));
    } else if (message instanceof AiMessage reply) {
      return write(reply, json.put("role", "assistant"));
    }
    throw new BadInputException(
        "the memory cannot hold a " + message.getClass().getSimpleName() + ", which has no role");
  }

  /** Reads a message of a context; {@code signed} says whether its signed thinking is wanted. */
  static ChatMessage read(JsonNode json, boolean signed) {
    Message message = Message.of(Format.OPENAI, json);
    Map<String, Object> attributes = attributesOf(json);
    return switch (message.role()) {
      case SYSTEM -> SystemMessage.builder().text(message.plain()).attributes(attributes).build();
      case USER ->
          UserMessage.builder()
              .name(json.path("name").textValue())
              .contents(ChatContents.read(json.path("content")))
              .attributes(attributes)
              .build();
      case TOOL ->
          ToolExecutionResultMessage.builder()
              .id(json.path("tool_call_id").textValue())
              .toolName(json.path("name").textValue())
              .contents(ChatContents.read(json.path("content")))
              .isError(json.has("error") ? json.path("error").asBoolean() : null)
              .attributes(attributes)
              .build();
      case ASSISTANT -> reply(message, json, attributes, signed);
    };
  }

  /** Whether it is a system message of the memory, and not a summary or another writer's. */
  static boolean isOwnSystem(JsonNode json) {
    return json.path("role").asText().equals("system") && json.path("name").asText().equals(OWN);
  }

  static boolean isSigned(AiMessage reply) {
    return reply.attributes().containsKey(SIGNATURE) || reply.attributes().containsKey(REDACTED);
  }

  private static ObjectNode write(AiMessage reply, ObjectNode json) {
    Map<String, Object> attributes = new HashMap<>(reply.attributes());
    ArrayNode blocks = Json.array();
    if (attributes.remove(SIGNATURE) instanceof String signature) {
      ObjectNode block = blocks.addObject().put("type", "thinking");
      block.put("thinking", reply.thinking()).put("signature", signature);
    } else if (reply.thinking() != null) {
      json.put("reasoning_content", reply.thinking());
    }
    if (attributes.remove(REDACTED) instanceof List<?> redacted) {
      redacted.forEach(
          data -> blocks.addObject().put("type", REDACTED).put("data", data.toString()));
    }
    if (blocks.isEmpty()) {
      json.put("content", reply.text());
    } else {
      if (reply.text() != null) {
        blocks.addObject().put("type", "text").put("text", reply.text());
      }
      json.set("content", blocks);
    }
    for (ToolExecutionRequest call : reply.toolExecutionRequests()) {
      json.withArrayProperty("tool_calls")
          .addObject()
          .put("id", call.id())
          .put("type", "function")
          .putObject("function")
          .put("name", call.name())
          .put("arguments", call.arguments());
    }
    return with(attributes, json);
  }

  private static AiMessage reply(
      Message message, JsonNode json, Map<String, Object> attributes, boolean signed) {
    String thinking = json.path("reasoning_content").textValue();
    List<String> redacted = new ArrayList<>();
    for (JsonNode block : json.path("content")) {
      if (signed && block.has("signature")) {
        thinking = block.path("thinking").textValue();
        attributes.put(SIGNATURE, block.path("signature").asText());
      } else if (signed && block.path("type").asText().equals(REDACTED)) {
        redacted.add(block.path("data").asText());
        attributes.put(REDACTED, redacted);
      }
    }
    List<Part> said = message.parts().stream().filter(Part.Text.class::isInstance).toList();
    return AiMessage.builder()
        .text(said.isEmpty() ? null : Part.plain(said))
        .thinking(thinking)
        .toolExecutionRequests(message.calls().stream().map(ChatMessages::call).toList())
        .attributes(attributes)
        .build();
  }

  /** Some providers give their calls no id. */
  private static ToolExecutionRequest call(Part.ToolCall call) {
    return ToolExecutionRequest.builder()
        .id(call.id().isEmpty() ? null : call.id())
        .name(call.name())
        .arguments(call.arguments())
        .build();
  }

  /** Attributes are written by LangChain4j's own codec, as any other store of it would. */
  private static ObjectNode with(Map<String, Object> attributes, ObjectNode json) {
    return attributes.isEmpty()
        ? json
        : json.set(
            OWN, Json.parse(ChatMessageSerializer.messageToJson(CustomMessage.from(attributes))));
  }

  private static Map<String, Object> attributesOf(JsonNode json) {
    return json.has(OWN)
            && ChatMessageDeserializer.messageFromJson(json.get(OWN).toString())
                instanceof CustomMessage holder
        ? new HashMap<>(holder.attributes())
        : new HashMap<>();
  }
}
