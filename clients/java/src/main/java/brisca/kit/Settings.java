package brisca.kit;

import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.TlsChannelCredentials;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Where the referee is, and who this bot is. */
record Settings(String address, String token, String practice, ChannelCredentials credentials) {
  private static final String UNIX = "unix:";

  /** Throws IllegalArgumentException with a message for the bot's author. */
  static Settings fromEnv() {
    String address = env("BRISCA_ADDRESS");
    if (!address.matches("unix:.+|[^/\\s]+:\\d+")) {
      throw new IllegalArgumentException(
          "set BRISCA_ADDRESS to the referee's HOST:PORT, or let `brisca run` start this bot");
    }
    String token = env("BRISCA_TOKEN");
    if (!token.matches("[ -~]+")) {
      throw new IllegalArgumentException(
          "set BRISCA_TOKEN to the token that the organiser gave you");
    }
    return new Settings(address, token, env("BRISCA_PRACTICE"), credentialsFromEnv());
  }

  /** Needs no rule about proxies: Java uses none for a local address. */
  ManagedChannel dial() {
    String target = "dns:///" + address.replace("[", "%5B").replace("]", "%5D");
    if (address.startsWith(UNIX)) {
      target = "unix://" + Path.of(address.substring(UNIX.length())).toUri().getRawPath();
    }
    return Grpc.newChannelBuilder(target, credentials)
        .directExecutor()
        .keepAliveTime(20, TimeUnit.SECONDS)
        .keepAliveTimeout(20, TimeUnit.SECONDS)
        .maxInboundMessageSize(16 << 20)
        .build();
  }

  private static ChannelCredentials credentialsFromEnv() {
    String ca = env("BRISCA_CA");
    if (ca.isEmpty()) {
      return switch (env("BRISCA_TLS").toLowerCase(Locale.ROOT)) {
        case "1", "true", "yes", "on" -> TlsChannelCredentials.create();
        case "", "0", "false", "no", "off" -> InsecureChannelCredentials.create();
        default -> throw new IllegalArgumentException("BRISCA_TLS must be 1 or 0");
      };
    }
    try {
      byte[] pem = Files.readAllBytes(Path.of(ca));
      CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(pem));
      return TlsChannelCredentials.newBuilder().trustManager(new ByteArrayInputStream(pem)).build();
    } catch (IOException | CertificateException error) {
      throw new IllegalArgumentException(
          "BRISCA_CA must name a PEM certificate file: " + ca, error);
    }
  }

  private static String env(String name) {
    return System.getenv().getOrDefault(name, "").strip();
  }
}
