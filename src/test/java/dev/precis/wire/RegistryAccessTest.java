package dev.precis.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.precis.message.BadInputException;
import dev.precis.testing.Certificates;
import dev.precis.testing.RegistryGate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RegistryAccessTest {
  private static final String SECRET = "s3cret,@";

  private final RegistryGate gate = RegistryGate.plain();

  RegistryAccessTest() throws IOException {}

  @AfterEach
  void close() {
    gate.close();
  }

  @Test
  void aUserAndPasswordAreTakenFromTheSettingsOrTheUrl() {
    gate.require("Basic YW5uOnMzY3JldCxA");

    assertWorks(new WireSettings.Registry(gate.url(), "ann", SECRET, null, null, null));
    assertWorks(WireSettings.Registry.at(gate.url().replace("//", "//ann:s3cret,%40@") + "/"));
  }

  @Test
  void aBearerTokenIsSentWithoutTheLineEndThatItsFileHad() {
    gate.require("Bearer " + SECRET);

    assertWorks(new WireSettings.Registry(gate.url(), null, null, SECRET + "\n", null, null));
  }

  @Test
  void wrongSettingsAreOneLineThatHoldsNoSecret() {
    gate.require("Bearer other");
    String withLogin = gate.url().replace("//", "//ann:s3cret@");

    assertRefused(WireSettings.Registry.at(gate.url()), "wants credentials (HTTP 401)");
    assertRefused(WireSettings.Registry.at(withLogin), gate.url() + " refused the credentials");
    assertRefused(WireSettings.Registry.at(withLogin + " x"), "schema_registry.url must be like");
    assertRefused(WireSettings.Registry.at("localhost:8081"), "schema_registry.url must be like");
    assertRefused(
        new WireSettings.Registry(gate.url(), null, null, "s3cret\nx", null, null), "bearer token");
    gate.refuse(404, call -> true);
    assertRefused(WireSettings.Registry.at(withLogin), "did not answer as a schema registry does");
    gate.close();
    assertRefused(
        WireSettings.Registry.at(withLogin), "cannot reach the schema registry at " + gate.url());
  }

  @Test
  void aUrlThatFailsIsPassedOverAndNotAskedFirstAgain() throws IOException {
    try (RegistryGate broken = RegistryGate.plain()) {
      broken.refuse(503, call -> true);
      try (Wire wire =
          Samples.through(WireSettings.Registry.at(broken.url() + ", " + gate.url()))) {
        wire.registerOutputs();
      }

      assertThat(broken.requests()).isEqualTo(1);
      assertThat(gate.requests()).isEqualTo(5);
    }
  }

  @Test
  void credentialsThatMayNotRegisterUseASchemaThatIsAlreadyThere() {
    WireSettings settings =
        new WireSettings(WireSettings.Registry.at(gate.url()), null, null, Map.of());
    Topics topics = Samples.freshTopics();
    try (Wire pipeline = Wire.open(settings, topics);
        Wire service = Wire.open(settings, topics)) {
      byte[] expected = pipeline.writeEvent(Samples.EVENTS.get(0));
      gate.refuse(403, call -> call.getRequestURI().getPath().endsWith("/versions"));

      assertThat(service.writeEvent(Samples.EVENTS.get(0))).isEqualTo(expected);
      assertThatThrownBy(service::registerOutputs).hasMessageContaining("HTTP 403");
    }
  }

  @Test
  void mutualTlsNeedsBothStores(@TempDir Path folder) throws Exception {
    WireSettings.Store keys =
        new WireSettings.Store(Certificates.selfSigned(folder, SECRET), SECRET);
    byte[] certificate =
        KeyStore.getInstance(keys.file().toFile(), SECRET.toCharArray())
            .getCertificate("mykey")
            .getEncoded();
    WireSettings.Store pem = new WireSettings.Store(folder.resolve("ca.pem"), null);
    Files.writeString(
        pem.file(),
        "\uFEFF-----BEGIN CERTIFICATE-----\r\n%s\r\n-----END CERTIFICATE-----\r\n"
            .formatted(Base64.getMimeEncoder().encodeToString(certificate)));

    try (RegistryGate tls = RegistryGate.mutualTls(RegistryTls.context(stores("", keys, keys)))) {
      assertWorks(stores(tls.url(), pem, keys));
      assertWorks(stores(tls.url(), keys, keys));
      assertRefused(stores(tls.url(), null, keys), "unable to find valid certification path");
      assertRefused(stores(tls.url(), pem, null), "cannot reach the schema registry");
      assertRefused(stores(tls.url().replace("127.0.0.1", "localhost"), pem, keys), "localhost");
      assertRefused(
          stores(tls.url(), pem, new WireSettings.Store(keys.file(), "s3cret-wrong")),
          "keys.p12 cannot be read: keystore password was incorrect");
    }
  }

  private static WireSettings.Registry stores(
      String url, WireSettings.Store trust, WireSettings.Store keys) {
    return new WireSettings.Registry(url, null, null, null, trust, keys);
  }

  private static void assertWorks(WireSettings.Registry registry) {
    try (Wire writer = Samples.through(registry);
        Wire reader = Samples.through(registry)) {
      assertThat(Samples.settled(reader, writer.writeEvent(Samples.EVENTS.get(0))))
          .isEqualTo(Samples.EVENTS.get(0));
    }
  }

  private static void assertRefused(WireSettings.Registry registry, String reason) {
    assertThat(registry.toString()).doesNotContain("s3cret");
    assertThatThrownBy(
            () -> {
              try (Wire wire = Samples.through(registry)) {
                wire.registerOutputs();
              }
            })
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(reason)
        .hasMessageNotContainingAny("s3cret", "\n");
  }
}
