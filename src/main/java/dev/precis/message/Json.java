package dev.precis.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One JSON value as UTF-8 bytes on one line, so that it is passed on without being parsed. */
public final class Json {
  /** The deepest nesting that input may have. */
  public static final int MAX_DEPTH = 500;

  /** Keeps every digit of a number, and names a record's components in snake case. */
  public static final ObjectMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(MAX_DEPTH)
                          .maxStringLength(Integer.MAX_VALUE)
                          .build())
                  .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .build();

  private static final ObjectReader ONE_VALUE =
      MAPPER.readerFor(JsonNode.class).with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final byte[] bytes;

  private Json(byte[] bytes) {
    this.bytes = bytes;
  }

  /** The JSON of a tree, a record or any other value that {@link #MAPPER} writes. */
  public static Json of(Object value) {
    try {
      return new Json(MAPPER.writeValueAsBytes(value));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Takes over bytes that an earlier {@code Json} held. They are neither checked nor copied. */
  public static Json stored(byte[] bytes) {
    return new Json(bytes);
  }

  /** Copies a value that a parser has just accepted, turning line breaks into spaces. */
  public static Json slice(byte[] source, JsonLocation from, JsonLocation to) {
    byte[] bytes = Arrays.copyOfRange(source, (int) from.getByteOffset(), (int) to.getByteOffset());
    for (int i = 0; from.getLineNr() != to.getLineNr() && i < bytes.length; i++) {
      if (bytes[i] == '\n' || bytes[i] == '\r') {
        bytes[i] = ' ';
      }
    }
    return new Json(bytes);
  }

  /** Parses exactly one value, or throws a {@link BadInputException} that says what is wrong. */
  public static JsonNode parse(byte[] bytes) {
    try {
      return ONE_VALUE.readValue(bytes);
    } catch (IOException | NumberFormatException e) {
      throw refusal(e);
    }
  }

  /** As {@link #parse(byte[])}. */
  public static JsonNode parse(String text) {
    try {
      return ONE_VALUE.readValue(text);
    } catch (IOException | NumberFormatException e) {
      throw refusal(e);
    }
  }

  /** How many values, names and brackets the bytes hold before any fault. It builds no tree. */
  public static long tokensIn(byte[] bytes) {
    long tokens = 0;
    try (JsonParser parser = MAPPER.createParser(bytes)) {
      while (parser.nextToken() != null) {
        tokens++;
      }
      return tokens;
    } catch (IOException leftToTheParse) {
      return tokens;
    }
  }

  /** A parser's complaint as one line for the user. */
  public static BadInputException refusal(Exception complaint) {
    if (complaint instanceof NumberFormatException) {
      return new BadInputException(
          "not valid JSON: a number's exponent is out of range", complaint);
    }
    String cause =
        complaint instanceof JsonProcessingException json
            ? json.getOriginalMessage()
            : String.valueOf(complaint.getMessage());
    String brief = cause.replaceFirst("(?s)\\s*(\\(start marker|\\(for \\w+ starting|\\n).*", "");
    return new BadInputException(
        "not valid JSON: " + Texts.printable(Texts.head(brief, 200)), complaint);
  }

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static ArrayNode array() {
    return MAPPER.createArrayNode();
  }

  /** A fresh tree, which the caller may change. */
  public JsonNode tree() {
    return parse(bytes);
  }

  /** The bytes themselves, which the caller must not change. */
  public byte[] bytes() {
    return bytes;
  }

  public int size() {
    return bytes.length;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Json json && Arrays.equals(bytes, json.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  @Override
  public String toString() {
    return new String(bytes, UTF_8);
  }
}
