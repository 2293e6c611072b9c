package dev.precis.summary;

import com.fasterxml.jackson.databind.JsonNode;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.precis.session.Result.Cause;
import java.util.Objects;

/**
 * Calls one model through LangChain4j, which writes the request and reads the reply's text. How the
 * call ended is read from the response itself, since the library merges finish reasons that differ
 * and drops the headers of an error.
 */
final class Client {
  private final ModelSettings settings;
  private final Protocol protocol;
  private final Transport transport;
  private final ChatModel chat;

  Client(ModelSettings settings) {
    this.settings = settings;
    this.protocol = Protocol.of(settings);
    this.transport = new Transport(settings.timeout());
    this.chat = protocol.connect(settings, new Transport.Builder(transport));
  }

  Reply ask(Prompt prompt, int outputLimit) throws Failure, Overflow, InterruptedException {
    Transport.Exchange exchange = send(prompt, outputLimit);
    if (exchange.response().isError() && protocol.adaptsTo(exchange.response())) {
      exchange = send(prompt, outputLimit);
    }
    if (exchange.response().isError()) {
      throw new Rejection(exchange.response(), settings).failure();
    }
    JsonNode body = exchange.response().json();
    Reply reply = protocol.read(body, exchange.text());
    if (reply.ending() != Reply.Ending.FINISHED) {
      return reply;
    }
    if (!protocol.isReply(body)) {
      throw new Failure(
          Cause.MODEL_ERROR,
          "the answer is not a reply in the provider's format; check provider and base_url");
    }
    // Some servers say "stop", or nothing, when they reach the limit.
    return reply.outputTokens() == outputLimit ? reply.ending(Reply.Ending.OUTPUT_LIMIT) : reply;
  }

  private Transport.Exchange send(Prompt prompt, int outputLimit)
      throws Failure, InterruptedException {
    ChatRequest request =
        ChatRequest.builder()
            .messages(
                SystemMessage.from(prompt.instructions()), UserMessage.from(Transport.MATERIAL))
            .parameters(protocol.limit(outputLimit))
            .build();
    return transport.watch(
        prompt::material,
        () -> Objects.requireNonNullElse(chat.chat(request).aiMessage().text(), ""));
  }
}
