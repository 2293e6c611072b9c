package dev.precis.config;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** All the layers, flattened: for each key, the last value given. */
final class Values {
  private final Map<Key, Given> given = new LinkedHashMap<>();

  /** The first spelling of each profile and role, since a variable's name has no case or hyphen. */
  private final Map<String, String> spellings = new HashMap<>();

  /** Checks a value, and puts it over any earlier one. */
  void put(Given value) {
    Key key = value.key();
    if (value.text().matches("\\$\\{\\w+}")) {
      throw value.refusal(
          "names a variable, which is not expanded; set " + Variables.nameOf(key.toString()));
    }
    Keys.definition(key).ifPresent(setting -> value.as(setting.type()));
    String owner =
        spellings.computeIfAbsent(
            key.section().name() + "." + key.owner().toLowerCase(Locale.ROOT).replace('-', '_'),
            folded -> key.owner());
    given.put(new Key(key.section(), owner, key.position(), key.name()), value);
  }

  Block in(Section section) {
    return new Block(section, "", 0);
  }

  /** The blocks of a section that has names, in the order of their first mention. */
  List<Block> blocks(Section section) {
    return keysOf(section)
        .map(key -> new Key(section, key.owner(), key.position(), ""))
        .distinct()
        .map(key -> new Block(section, key.owner(), key.position()))
        .toList();
  }

  /** All that an open section was given. */
  Map<String, String> passedOn(Section section) {
    Map<String, String> all = new TreeMap<>();
    givenIn(section).stream()
        .filter(value -> !value.resets())
        .forEach(value -> all.put(value.key().name(), value.text()));
    return all;
  }

  List<Given> givenIn(Section section) {
    return given.values().stream().filter(value -> value.key().section().equals(section)).toList();
  }

  /** The environment variables that settings name. */
  List<String> variablesNamed() {
    return given.values().stream()
        .filter(value -> value.key().name().endsWith("_env"))
        .map(value -> value.text().strip())
        .toList();
  }

  private Stream<Key> keysOf(Section section) {
    return given.keySet().stream().filter(key -> key.section().equals(section));
  }

  /** The values of one section, profile or model. */
  final class Block {
    final String owner;
    final int position;
    private final Section section;

    private Block(Section section, String owner, int position) {
      this.section = section;
      this.owner = owner;
      this.position = position;
    }

    Key key(Setting<?> setting) {
      return new Key(section, owner, position, setting.name());
    }

    Optional<Given> given(Setting<?> setting) {
      return Optional.ofNullable(given.get(key(setting)));
    }

    /** The value given, or else the default, if there is one. */
    <T> Optional<T> find(Setting<T> setting) {
      return given(setting)
          .flatMap(value -> value.as(setting.type()))
          .or(() -> Optional.ofNullable(setting.fallback()));
    }

    /** The value of a setting that has a default. */
    <T> T get(Setting<T> setting) {
      return find(setting).orElseThrow();
    }

    /** Refuses one setting without the other. */
    void requireWith(Setting<?> present, Setting<?> needed) {
      if (find(present).isPresent() && find(needed).isEmpty()) {
        throw given(present).orElseThrow().refusal("needs " + key(needed) + " beside it");
      }
    }
  }
}
