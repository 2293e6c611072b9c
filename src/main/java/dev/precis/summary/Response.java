package dev.precis.summary;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.precis.message.BadInputException;
import dev.precis.message.Json;
import java.net.http.HttpHeaders;

/**
 * A provider's whole answer.
 *
 * @param json the body parsed; missing if it is not JSON, as a proxy's error page is not
 */
record Response(int status, HttpHeaders headers, String body, JsonNode json) {
  static Response of(int status, HttpHeaders headers, byte[] bytes) {
    String body = new String(bytes, UTF_8);
    try {
      return new Response(status, headers, body, Json.parse(body));
    } catch (BadInputException notJson) {
      return new Response(status, headers, body, MissingNode.getInstance());
    }
  }

  /** Gateways, and some local servers, report an error with status 200. */
  boolean isError() {
    return status / 100 != 2 || json.hasNonNull("error");
  }
}
