package dev.precis.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Optional;

/** Strict decoding. Jackson lets malformed sequences by, and messages are passed on as bytes. */
final class Utf8 {
  private Utf8() {}

  static Optional<String> decode(byte[] bytes) {
    return isValid(bytes) ? Optional.of(new String(bytes, UTF_8)) : Optional.empty();
  }

  /** Keeps none of the text, which would take twice the bytes. */
  static boolean isValid(byte[] bytes) {
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer out = CharBuffer.allocate(128);
    CoderResult result;
    do {
      result = decoder.decode(in, out.clear(), true);
    } while (result.isOverflow());
    return !result.isError();
  }
}
