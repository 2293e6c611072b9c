package dev.precis.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.OutputStream;

/**
 * Bytes that are JSON objects, one a line. Plain JSON shows them as a list: in a string each quote
 * would need a backslash, which costs more than to store the messages.
 */
@SuppressWarnings("ArrayRecordComponent") // opaque bytes, never compared
record Lines(byte[] bytes) {
  void writeAsList(OutputStream out) throws IOException {
    // A String's search is many times quicker than a loop, and in Latin-1 a char is a byte.
    String lines = new String(bytes, ISO_8859_1);
    for (int from = 0, to; (to = lines.indexOf('\n', from)) >= 0; from = to + 1) {
      out.write(from == 0 ? '[' : ',');
      out.write(bytes, from, to - from);
    }
    out.write(']');
  }
}
