package dev.precis.archive;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.precis.message.BadInputException;
import dev.precis.message.Format;
import dev.precis.message.Json;
import dev.precis.message.Labelled;
import dev.precis.session.Origin;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One line of a snapshot or of {@code current.jsonl}. Its message is JSON, not yet decoded. */
public sealed interface LogLine {
  Format format();

  Json message();

  /** A message as it was accepted. */
  record Original(
      long seq,
      Origin origin,
      boolean pinned,
      @Nullable String checkpointId,
      Format format,
      Json message)
      implements LogLine {}

  /** The summary that a checkpoint put in the context. */
  record SummaryOf(String checkpointId, Format format, Json message) implements LogLine {}

  /** Throws a {@link BadInputException} if the bytes are no such line. */
  static LogLine parse(byte[] line, int length) {
    try (JsonParser parser = Json.MAPPER.createParser(line, 0, length)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new BadInputException("not a JSON object");
      }
      LogLine read = fields(parser, line);
      if (parser.nextToken() != null) {
        throw new BadInputException("more than one JSON value");
      }
      return read;
    } catch (IOException e) {
      throw Json.refusal(e);
    }
  }

  private static LogLine fields(JsonParser parser, byte[] line) throws IOException {
    long seq = 0;
    boolean pinned = false;
    Origin origin = null;
    String checkpointId = null;
    String summaryOf = null;
    Format format = null;
    Json message = null;
    for (String field; (field = parser.nextFieldName()) != null; ) {
      if (parser.nextToken() == JsonToken.VALUE_NULL) {
        continue;
      }
      switch (field) {
        case "seq" -> seq = parser.getLongValue();
        case "origin" -> origin = Json.MAPPER.readValue(parser, Origin.class);
        case "pinned" -> pinned = parser.getBooleanValue();
        case "checkpoint_id" -> checkpointId = parser.getValueAsString();
        case "summary_of" -> summaryOf = parser.getValueAsString();
        case "format" -> format = Labelled.parse("format", parser.getText(), Format.values());
        case "message" -> message = object(parser, line);
        default -> {}
      }
      parser.skipChildren();
    }
    if (format == null || message == null) {
      throw new BadInputException("format or message is missing");
    }
    if (summaryOf != null) {
      return new SummaryOf(summaryOf, format, message);
    }
    if (seq < 1 || origin == null) {
      throw new BadInputException("seq or origin is missing");
    }
    return new Original(seq, origin, pinned, checkpointId, format, message);
  }

  private static Json object(JsonParser parser, byte[] line) throws IOException {
    JsonLocation from = parser.currentTokenLocation();
    if (!parser.isExpectedStartObjectToken() || from.getByteOffset() < 0) {
      throw new BadInputException("message is not a JSON object in UTF-8");
    }
    parser.skipChildren();
    return Json.slice(line, from, parser.currentLocation());
  }
}
