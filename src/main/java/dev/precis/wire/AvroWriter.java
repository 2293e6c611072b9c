package dev.precis.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.precis.message.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** Writes Avro's binary encoding. JSON text goes out as the bytes that it already is. */
final class AvroWriter {
  private AvroWriter() {}

  static byte[] write(byte[] header, Schema schema, Fields fields) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(fields.sizeHint());
    bytes.writeBytes(header);
    try {
      value(EncoderFactory.get().directBinaryEncoder(bytes, null), schema, fields);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static void value(Encoder out, Schema type, Object value) throws IOException {
    switch (type.getType()) {
      case STRING ->
          out.writeBytes(
              value instanceof Json json ? json.bytes() : ((String) value).getBytes(UTF_8));
      case INT, LONG -> out.writeLong(((Number) value).longValue());
      case BOOLEAN -> out.writeBoolean((Boolean) value);
      case BYTES -> out.writeBytes(value instanceof Lines lines ? lines.bytes() : (byte[]) value);
      case RECORD -> record(out, type, (Fields) value);
      case ARRAY -> {
        List<?> items = (List<?>) value;
        out.writeArrayStart();
        out.setItemCount(items.size());
        for (Object item : items) {
          out.startItem();
          value(out, type.getElementType(), item);
        }
        out.writeArrayEnd();
      }
      default -> throw new AssertionError("no schema has a field of type " + type);
    }
  }

  private static void record(Encoder out, Schema schema, Fields fields) throws IOException {
    for (Schema.Field field : schema.getFields()) {
      Object value = fields.get(field.name());
      if (field.schema().isUnion()) {
        out.writeIndex(value == null ? 0 : 1);
        if (value == null) {
          continue;
        }
      }
      value(out, Shape.present(field.schema()), Objects.requireNonNull(value, field.name()));
    }
  }
}
