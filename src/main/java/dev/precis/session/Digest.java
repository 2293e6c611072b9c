package dev.precis.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** SHA-256, which names and proves everything that Précis writes. */
public final class Digest {
  private static final ThreadLocal<MessageDigest> OWN = ThreadLocal.withInitial(Digest::start);

  private Digest() {}

  /** The digest in lower-case hex. */
  public static String of(byte[] bytes) {
    return HexFormat.of().formatHex(OWN.get().digest(bytes));
  }

  public static String of(String text) {
    return of(text.getBytes(UTF_8));
  }

  /** The first 64 bits of the digest: a stand-in of fixed size for an id of any length. */
  public static long brief(String text) {
    return ByteBuffer.wrap(OWN.get().digest(text.getBytes(UTF_8))).getLong();
  }

  /** A digest to feed piece by piece. */
  public static MessageDigest start() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-256", e);
    }
  }
}
