package dev.precis.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonParser.NumberType;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.precis.message.BadInputException;
import dev.precis.message.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads plain JSON in one pass, keeping the fields that a schema names. */
final class JsonReader {
  private static final byte[] BOM = "\uFEFF".getBytes(UTF_8);
  private static final ObjectReader TREE = Json.MAPPER.readerFor(JsonNode.class);
  private static final JsonFactory INPUT = factory(Json.MAX_DEPTH);

  /** An output wraps the deepest message in a record, a list and an item. */
  private static final JsonFactory OUTPUT = factory(Json.MAX_DEPTH + 3);

  private final byte[] bytes;
  private final JsonParser parser;

  private JsonReader(byte[] bytes, JsonParser parser) {
    this.bytes = bytes;
    this.parser = parser;
  }

  static Fields record(Shape shape, byte[] value) {
    return read(
        shape == Shape.EVENT ? INPUT : OUTPUT,
        value,
        reader -> {
          if (!reader.parser.isExpectedStartObjectToken()) {
            throw new BadInputException("the value must be one JSON object with a type");
          }
          return reader.fields(shape.schema());
        });
  }

  static Parsed value(byte[] text) {
    return read(INPUT, text, JsonReader::parsed);
  }

  /** Whether the value begins as a JSON object does. */
  static boolean recognizes(byte[] value) {
    int at = bomLength(value);
    while (at < value.length && Character.isWhitespace(value[at])) {
      at++;
    }
    return at < value.length && value[at] == '{';
  }

  private interface Reading<T> {
    T from(JsonReader reader) throws IOException;
  }

  private static <T> T read(JsonFactory factory, byte[] value, Reading<T> reading) {
    if (!Utf8.isValid(value)) {
      throw new BadInputException("not valid UTF-8");
    }
    byte[] bytes =
        bomLength(value) == 0 ? value : Arrays.copyOfRange(value, BOM.length, value.length);
    try (JsonParser parser = factory.createParser(bytes)) {
      if (parser.nextToken() == null) {
        throw new BadInputException("the value is empty");
      }
      T read = reading.from(new JsonReader(bytes, parser));
      if (parser.nextToken() != null) {
        throw new BadInputException("not valid JSON: more follows the first value");
      }
      return read;
    } catch (IOException | NumberFormatException e) {
      throw Json.refusal(e);
    }
  }

  private Fields fields(Schema schema) throws IOException {
    Fields fields = new Fields();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      Schema.Field field = schema.getField(name);
      if (field == null) {
        parser.skipChildren();
      } else {
        fields.put(name, next(field, Shape.present(field.schema())));
      }
    }
    return fields;
  }

  private @Nullable Object next(Schema.Field field, Schema type) throws IOException {
    return switch (parser.currentToken()) {
      case VALUE_NULL -> null;
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      case VALUE_NUMBER_INT ->
          parser.getNumberType() == NumberType.BIG_INTEGER ? parsed() : parser.getLongValue();
      case VALUE_STRING -> type.getType() == Schema.Type.BYTES ? binary(field) : parser.getText();
      case START_OBJECT -> type.getType() == Schema.Type.RECORD ? fields(type) : parsed();
      case START_ARRAY ->
          type.getType() == Schema.Type.ARRAY
              ? items(field, type)
              : JsonWriter.showsAsText(field) ? lines() : parsed();
      default -> parsed();
    };
  }

  private byte[] binary(Schema.Field field) throws IOException {
    return JsonWriter.showsAsText(field)
        ? parser.getText().getBytes(UTF_8)
        : parser.getBinaryValue();
  }

  private List<@Nullable Object> items(Schema.Field field, Schema array) throws IOException {
    List<@Nullable Object> items = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      items.add(next(field, array.getElementType()));
    }
    return items;
  }

  private byte[] lines() throws IOException {
    ByteArrayOutputStream lines = new ByteArrayOutputStream(bytes.length);
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      JsonLocation from = parser.currentTokenLocation();
      lines.writeBytes(Json.slice(bytes, from, parser.skipChildren().currentLocation()).bytes());
      lines.write('\n');
    }
    return lines.toByteArray();
  }

  private Parsed parsed() throws IOException {
    JsonLocation from = parser.currentTokenLocation();
    JsonNode tree = TREE.readValue(parser);
    JsonLocation to = parser.currentLocation();
    return new Parsed(tree, tree.isContainerNode() ? Json.slice(bytes, from, to) : Json.of(tree));
  }

  private static int bomLength(byte[] value) {
    int length = Math.min(BOM.length, value.length);
    return Arrays.equals(value, 0, length, BOM, 0, BOM.length) ? length : 0;
  }

  /** With detection on, UTF-16 would be parsed as chars, and have no byte offsets to slice by. */
  private static JsonFactory factory(int depth) {
    return JsonFactory.builder()
        .disable(JsonFactory.Feature.CHARSET_DETECTION)
        .streamReadConstraints(
            Json.MAPPER
                .getFactory()
                .streamReadConstraints()
                .rebuild()
                .maxNestingDepth(depth)
                .build())
        .build();
  }
}
