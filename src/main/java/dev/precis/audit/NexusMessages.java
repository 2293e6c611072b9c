package dev.precis.audit;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.precis.message.BadInputException;
import dev.precis.message.Format;
import dev.precis.message.Json;
import dev.precis.message.Labelled;
import dev.precis.message.Message;
import dev.precis.message.Role;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the lines of Nexus's logs, which are its Go {@code Message} structs as JSON. */
final class NexusMessages {
  /** Any of Unicode's spaces may stand between its words, as an editor or a browser leaves them. */
  private static final Pattern SUMMARY =
      Pattern.compile("(?isU)\\s*##\\s+Prior\\s+Context\\s+\\(Compacted\\)\\s*(.*)");

  private static final Pattern NAMED = Pattern.compile("\\[([^\\]]*)] ?(.*)", Pattern.DOTALL);
  private static final String ERROR = "Error: ";

  private NexusMessages() {}

  static List<Message> read(Path file) throws IOException {
    List<Message> messages = new ArrayList<>();
    try (InputStream in = Files.newInputStream(file);
        JsonParser parser = Json.MAPPER.createParser(in)) {
      int line = 1;
      try {
        while (parser.nextToken() != null) {
          line = parser.currentTokenLocation().getLineNr();
          messages.add(message(Json.MAPPER.readTree(parser)));
        }
      } catch (JsonProcessingException | CharConversionException | NumberFormatException e) {
        throw Json.refusal(e).at(file + ":" + parser.currentLocation().getLineNr());
      } catch (BadInputException refusal) {
        throw refusal.at(file + ":" + line);
      }
    }
    return messages;
  }

  /** The summary's own text, if the message is one. */
  static Optional<String> summaryIn(Message message) {
    Matcher summary = SUMMARY.matcher(message.role() == Role.SYSTEM ? message.plain() : "");
    return summary.matches() ? Optional.of(summary.group(1).strip()) : Optional.empty();
  }

  /** Go matches a key to a field whatever its case, and takes null for the empty value. */
  static JsonNode field(JsonNode struct, String name) {
    return struct.properties().stream()
        .filter(
            property -> property.getKey().equalsIgnoreCase(name) && !property.getValue().isNull())
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(Json.MAPPER.missingNode());
  }

  static String text(JsonNode struct, String name) {
    JsonNode value = field(struct, name);
    if (!value.isMissingNode() && !value.isTextual()) {
      throw new BadInputException(name + " must be text");
    }
    return value.asText("");
  }

  private static Message message(JsonNode line) {
    if (!line.isObject()
        || line.properties().stream().noneMatch(one -> one.getKey().equalsIgnoreCase("Content"))) {
      throw new BadInputException("not a Nexus message, which is an object with Role and Content");
    }
    String role = text(line, "Role").strip().toLowerCase(Locale.ROOT);
    String content = text(line, "Content");
    String callId = text(line, "ToolCallID");
    Matcher named = NAMED.matcher(content);
    Message message =
        switch (role) {
          case "tool_invoke" -> {
            if (!named.matches()) {
              throw new BadInputException(
                  "the Content of a tool_invoke must be [name] {arguments}");
            }
            String arguments = named.group(2).strip();
            yield Message.call(
                callId,
                named.group(1),
                arguments.isEmpty() || arguments.equals("null") ? "{}" : arguments);
          }
          case "tool_result" -> {
            String output = named.matches() ? named.group(2) : content;
            boolean failed = output.startsWith(ERROR);
            yield Message.result(
                callId, failed ? output.substring(ERROR.length()) : output, failed);
          }
          case "tool" -> Message.result(callId, content, false);
          case "system", "user", "assistant" ->
              Message.text(Format.EVENT, Labelled.parse("Role", role, Role.values()), content);
          default ->
              throw new BadInputException(
                  "Role is "
                      + BadInputException.quote(role)
                      + "; use one of: system, user, assistant, tool, tool_invoke, tool_result");
        };
    return withExtras(message, line);
  }

  private static Message withExtras(Message message, JsonNode line) {
    JsonNode parts = list(line, "Parts");
    JsonNode calls = list(line, "ToolCalls");
    JsonNode metadata = field(line, "Metadata");
    if (parts.isEmpty() && calls.isEmpty() && metadata.isEmpty()) {
      return message;
    }
    ObjectNode json = (ObjectNode) message.json().tree();
    if (!parts.isEmpty()) {
      String content = json.path("content").asText("");
      ArrayNode blocks = json.putArray("content");
      if (!content.isEmpty()) {
        blocks.addObject().put("type", "text").put("text", content);
      }
      parts.forEach(part -> blocks.add(block(part)));
    }
    for (JsonNode call : calls) {
      ObjectNode written =
          json.withArray("tool_calls")
              .addObject()
              .put("id", text(call, "ID"))
              .put("type", "function");
      written
          .putObject("function")
          .put("name", text(call, "Name"))
          .put("arguments", text(call, "Arguments"));
    }
    if (!metadata.isEmpty()) {
      json.set("metadata", metadata);
    }
    // Not every kind of media can be converted, so it is kept in a provider's own format.
    return Message.of(parts.isEmpty() ? Format.EVENT : Format.OPENAI, json);
  }

  private static JsonNode list(JsonNode struct, String name) {
    JsonNode value = field(struct, name);
    if (!value.isMissingNode() && !value.isArray()) {
      throw new BadInputException(name + " must be a list");
    }
    return value;
  }

  private static ObjectNode block(JsonNode part) {
    String type = text(part, "Type");
    String data = text(part, "Data");
    String url =
        data.isEmpty() ? text(part, "URI") : "data:" + text(part, "MimeType") + ";base64," + data;
    String fileId = text(part, "FileID");
    ObjectNode block = Json.object();
    if (type.equals("text")) {
      block.put("type", "text").put("text", text(part, "Text"));
    } else if (url.isEmpty() && !fileId.isEmpty()) {
      block.put("type", "file").putObject("file").put("file_id", fileId);
    } else if (type.equals("file")) {
      block.put("type", "file").putObject("file").put("file_data", url);
    } else if (List.of("image", "audio", "video").contains(type)) {
      block.put("type", type + "_url").putObject(type + "_url").put("url", url);
    } else {
      throw new BadInputException(
          "a part's Type is "
              + BadInputException.quote(type)
              + "; use one of: text, image, audio, video, file");
    }
    return block;
  }
}
