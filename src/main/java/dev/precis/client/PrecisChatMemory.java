package dev.precis.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.memory.ChatMemory;
import dev.precis.session.Digest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * A LangChain4j memory whose messages are the context of a Précis session.
 *
 * <p>Like LangChain4j's own memories it holds one system message: adding it again changes nothing,
 * and another replaces it. That message is always the first.
 */
public final class PrecisChatMemory implements ChatMemory {
  /** On a reply with signed thinking: which system message the model had been given. */
  private static final String SIGNED_UNDER = "system_sha256";

  private static final Executor BLOCKING =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work, "precis-memory");
            thread.setDaemon(true);
            return thread;
          });

  private final Object id;
  private final Session session;
  private final int maxTokens;
  private final ChatRewrites rewritten = new ChatRewrites();
  private @Nullable SystemMessage system;

  /** What {@link #messages} gave last, unless something has changed it since. */
  private @Nullable List<ChatMessage> shown;

  PrecisChatMemory(Object id, Session session, int maxTokens) {
    this.id = id;
    this.session = session;
    this.maxTokens = maxTokens;
  }

  /** The memory of a session, which is compacted by the service's policy alone. */
  public static PrecisChatMemory of(Precis precis, String sessionId) {
    return of(precis, sessionId, Integer.MAX_VALUE);
  }

  /** A memory whose {@link #messages} wait, if need be, until they fit in this many tokens. */
  public static PrecisChatMemory of(Precis precis, String sessionId, int maxTokens) {
    return new PrecisChatMemory(sessionId, precis.session(sessionId), maxTokens);
  }

  /** Tools for {@code AiServices.tools}, with which the model searches this session's past. */
  public RecallTools recallTools() {
    return new RecallTools(anyMemoryId -> session);
  }

  @Override
  public Object id() {
    return id;
  }

  @Override
  public void add(ChatMessage message) {
    add(List.of(message));
  }

  @Override
  public synchronized void add(Iterable<ChatMessage> messages) {
    List<JsonNode> written = new ArrayList<>();
    List<ChatMessage> all = new ArrayList<>();
    messages.forEach(all::add);
    for (ChatMessage message : all) {
      system = message instanceof SystemMessage added ? added : system;
      written.add(write(message, system));
    }
    shown = null;
    session.append(written);
    all.forEach(rewritten::appended);
  }

  @Override
  public synchronized List<ChatMessage> messages() {
    List<JsonNode> context = context();
    system =
        context.stream()
            .filter(ChatMessages::isOwnSystem)
            .findFirst()
            .map(json -> (SystemMessage) ChatMessages.read(json, false))
            .orElse(null);
    // A signature covers the system message too, and may be left out only from the start.
    String digest = digestOf(system);
    int firstValid = 0;
    for (int i = 0; i < context.size(); i++) {
      firstValid =
          context.get(i).path(SIGNED_UNDER).asText(digest).equals(digest) ? firstValid : i + 1;
    }
    List<ChatMessage> messages = new ArrayList<>();
    for (int i = 0; i < context.size(); i++) {
      messages.add(ChatMessages.read(context.get(i), i >= firstValid));
    }
    rewritten.showIn(messages);
    shown = List.copyOf(messages);
    return messages;
  }

  /**
   * Appends what the list adds to the present messages, and never erases. The list may also have
   * another system message, and other results for the same tool calls, as after LangChain4j's
   * {@code compensateOnToolErrors}. Only this object shows those; the session keeps the originals.
   *
   * @throws IllegalArgumentException if the list drops or changes any other message
   */
  @Override
  public synchronized void set(Iterable<ChatMessage> messages) {
    List<ChatMessage> wanted = new ArrayList<>();
    messages.forEach(wanted::add);
    if (wanted.isEmpty()) {
      throw new IllegalArgumentException("messages must not be empty");
    }
    List<ChatMessage> present = shown == null ? messages() : shown;
    List<ChatMessage> added = new ArrayList<>();
    for (int i = 0; i < present.size(); i++) {
      if (i >= wanted.size() || !mayReplace(present.get(i), wanted.get(i))) {
        throw new IllegalArgumentException(
            "the list drops or changes messages()["
                + i
                + "], but a session's history is never rewritten; to erase the session and its archive, call clear() first");
      }
      if (wanted.get(i) instanceof SystemMessage other && !other.equals(present.get(i))) {
        added.add(other);
      }
    }
    added.addAll(wanted.subList(present.size(), wanted.size()));
    add(added);
    rewritten.keep(present, wanted);
  }

  /** Erases the session and its archive. */
  @Override
  public synchronized void clear() {
    session.delete();
    rewritten.clear();
    system = null;
    shown = null;
  }

  @Override
  public CompletableFuture<Void> addAsync(List<ChatMessage> messages) {
    return CompletableFuture.runAsync(() -> add(messages), BLOCKING);
  }

  @Override
  public CompletableFuture<Void> setAsync(List<ChatMessage> messages) {
    return CompletableFuture.runAsync(() -> set(messages), BLOCKING);
  }

  @Override
  public CompletableFuture<List<ChatMessage>> messagesAsync() {
    return CompletableFuture.supplyAsync(this::messages, BLOCKING);
  }

  private static boolean mayReplace(ChatMessage old, ChatMessage wanted) {
    return old.equals(wanted)
        || (old instanceof SystemMessage && wanted instanceof SystemMessage)
        || ChatRewrites.answerTheSameCall(old, wanted);
  }

  private List<JsonNode> context() {
    try {
      return session.context(maxTokens).messages();
    } catch (PrecisException.UnknownSession notBegun) {
      return List.of();
    }
  }

  private static JsonNode write(ChatMessage message, @Nullable SystemMessage under) {
    ObjectNode json = ChatMessages.write(message);
    return message instanceof AiMessage reply && ChatMessages.isSigned(reply)
        ? json.put(SIGNED_UNDER, digestOf(under))
        : json;
  }

  private static String digestOf(@Nullable SystemMessage system) {
    return Digest.of(system == null ? "" : system.text());
  }
}
