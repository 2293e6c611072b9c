package dev.precis.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.util.BufferRecycler;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import dev.precis.message.BadInputException;
import dev.precis.message.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.Schema;

/**
 * Writes plain JSON in a schema's order. A field's {@code plain} property says how it differs from
 * Avro: {@code json} is JSON text shown as its value, and {@code text} is bytes shown as a string,
 * or as a list if they are {@link Lines}.
 */
final class JsonWriter {
  private static final Map<Shape, List<Slot>> SLOTS = new EnumMap<>(Shape.class);

  static {
    for (Shape shape : Shape.values()) {
      SLOTS.put(shape, Slot.allIn(shape.schema()));
    }
  }

  /**
   * What a schema says of a field, looked up once.
   *
   * @param type that of its value, or of each item if it has {@code many}
   * @param inner the fields of such a value, if it is a record
   */
  private record Slot(
      SerializedString name,
      boolean many,
      Schema.Type type,
      boolean asJson,
      boolean asText,
      List<Slot> inner) {
    static List<Slot> allIn(Schema record) {
      return record.getFields().stream().map(Slot::of).toList();
    }

    private static Slot of(Schema.Field field) {
      Schema type = Shape.present(field.schema());
      Schema one = type.getType() == Schema.Type.ARRAY ? type.getElementType() : type;
      return new Slot(
          new SerializedString(field.name().intern()),
          type.getType() == Schema.Type.ARRAY,
          one.getType(),
          "json".equals(field.getProp("plain")),
          showsAsText(field),
          one.getType() == Schema.Type.RECORD ? allIn(one) : List.of());
    }
  }

  private final ByteArrayBuilder bytes;
  private final JsonGenerator out;

  private JsonWriter(ByteArrayBuilder bytes, JsonGenerator out) {
    this.bytes = bytes;
    this.out = out;
  }

  /** A field that was put as null is written as null; one that was never put is left out. */
  static byte[] write(Shape shape, Fields fields) {
    BufferRecycler buffers = JsonRecyclerPools.threadLocalPool().acquirePooled();
    ByteArrayBuilder bytes = new ByteArrayBuilder(buffers);
    try (JsonGenerator out = Json.MAPPER.getFactory().createGenerator(bytes)) {
      new JsonWriter(bytes, out).record(Objects.requireNonNull(SLOTS.get(shape)), fields);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.getClearAndRelease();
  }

  static boolean showsAsText(Schema.Field field) {
    return "text".equals(field.getProp("plain"));
  }

  private void record(List<Slot> slots, Fields fields) throws IOException {
    out.writeStartObject();
    for (Slot slot : slots) {
      Object value = fields.get(slot.name().getValue());
      if (value != null) {
        out.writeFieldName(slot.name());
        value(slot, value);
      } else if (fields.mentions(slot.name().getValue())) {
        out.writeFieldName(slot.name());
        out.writeNull();
      }
    }
    out.writeEndObject();
  }

  private void value(Slot slot, Object value) throws IOException {
    if (slot.many() && value instanceof List<?> items) {
      out.writeStartArray();
      for (Object item : items) {
        value(slot, item);
      }
      out.writeEndArray();
      return;
    }
    switch (slot.type()) {
      case STRING -> string(slot, value);
      case INT, LONG -> out.writeNumber(((Number) value).longValue());
      case BOOLEAN -> out.writeBoolean((Boolean) value);
      case BYTES -> binary(slot, value);
      case RECORD -> record(slot.inner(), (Fields) value);
      default -> throw new AssertionError("no schema has a field of type " + slot.type());
    }
  }

  private void string(Slot slot, Object value) throws IOException {
    if (value instanceof Json json) {
      raw().write(json.bytes());
    } else if (slot.asJson() && survivesAsObject((String) value)) {
      out.writeRawValue((String) value);
    } else {
      out.writeString((String) value);
    }
  }

  private void binary(Slot slot, Object value) throws IOException {
    if (value instanceof Lines lines) {
      lines.writeAsList(raw());
    } else if (value instanceof byte[] text && slot.asText()) {
      out.writeUTF8String(text, 0, text.length);
    } else {
      out.writeBinary((byte[]) value);
    }
  }

  /** The generator takes raw values only as chars, so it writes the separator and steps aside. */
  private OutputStream raw() throws IOException {
    out.writeRawValue("");
    out.flush();
    return bytes;
  }

  /** Whether text that a model wrote can stand in an event as JSON, and read back the same. */
  private static boolean survivesAsObject(String text) {
    try {
      String nested = "[" + text + "]";
      Parsed parsed = JsonReader.value(nested.getBytes(UTF_8));
      return text.startsWith("{")
          && text.endsWith("}")
          && parsed.tree().size() == 1
          && parsed.json().toString().equals(nested);
    } catch (BadInputException notJson) {
      return false;
    }
  }
}
