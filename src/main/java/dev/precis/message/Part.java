package dev.precis.message;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One piece of a message, whatever format it came in. */
public sealed interface Part {
  /** The part as plain text. Media gives a placeholder, and reasoning gives nothing. */
  String plain();

  /** The parts as plain text, a line apart. */
  static String plain(List<Part> parts) {
    return parts.size() == 1
        ? parts.get(0).plain()
        : parts.stream().map(Part::plain).filter(text -> !text.isEmpty()).collect(joining("\n"));
  }

  record Text(String text) implements Part {
    @Override
    public String plain() {
      return text;
    }
  }

  /** An attached file that is text, however it was encoded. */
  record Document(String title, String text) implements Part {
    @Override
    public String plain() {
      return title.isEmpty() ? text : title + "\n" + text;
    }
  }

  /** A call. Its {@code arguments} are as the model wrote them: JSON text, though not always. */
  record ToolCall(String id, String name, String arguments) implements Part {
    @Override
    public String plain() {
      return name + " " + arguments;
    }
  }

  record ToolResult(String callId, List<Part> content, boolean error) implements Part {
    @Override
    public String plain() {
      return Part.plain(content);
    }
  }

  /** A model's own thinking. A signed block is valid only after the history that produced it. */
  record Reasoning(String text, boolean signed) implements Part {
    @Override
    public String plain() {
      return "";
    }
  }

  /** Bytes that are not text. The {@code url} may be a data URL; an uploaded file has none. */
  record Media(Kind kind, @Nullable String url) implements Part {
    /** What the bytes are. */
    public enum Kind implements Labelled {
      IMAGE,
      AUDIO,
      VIDEO,
      FILE
    }

    @Override
    public String plain() {
      boolean linked = url != null && !url.startsWith("data:") && url.length() < 2048;
      return "[" + kind.label() + (linked ? " " + url : "") + "]";
    }
  }

  /** A part of a type that no codec knows, as JSON text without its encrypted or binary values. */
  record Unknown(String type, String json) implements Part {
    @Override
    public String plain() {
      return json;
    }
  }

  /**
   * A tie to a call that the provider runs itself, whose blocks may be spread over several of the
   * assistant's messages. It stands beside those blocks and says nothing itself.
   */
  record ServerCall(String id, Stage stage) implements Part {
    /** What the message does to the call. */
    public enum Stage {
      BEGINS,
      GOES_ON,
      ENDS
    }

    @Override
    public String plain() {
      return "";
    }
  }
}
