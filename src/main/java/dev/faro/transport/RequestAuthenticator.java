package dev.faro.transport;

import dev.faro.shaded.arrow.flight.CallHeaders;
import dev.faro.shaded.arrow.flight.CallOption;
import dev.faro.shaded.arrow.flight.CallStatus;
import dev.faro.shaded.arrow.flight.FlightCallHeaders;
import dev.faro.shaded.arrow.flight.HeaderCallOption;
import dev.faro.shaded.arrow.flight.auth2.CallHeaderAuthenticator;
import dev.faro.shaded.guava.hash.Hashing;

/**
 * How a caller shows that it has the secret without sending it: a header with its request's digest,
 * signed. Someone who watches the network can repeat that one request, and make no other.
 */
record RequestAuthenticator(Secret secret) implements CallHeaderAuthenticator {
  private static final String HEADER = "faro-proof";

  CallOption forRequest(byte[] request) {
    String digest = digest(request);
    CallHeaders headers = new FlightCallHeaders();
    headers.insert(HEADER, digest + "." + secret.sign(digest));
    return new HeaderCallOption(headers);
  }

  /** Runs before any method of the server. The caller's identity is the digest that it signed. */
  @Override
  public AuthResult authenticate(CallHeaders headers) {
    String proof = headers.get(HEADER);
    String[] parts = proof == null ? new String[0] : proof.split("\\.", -1);
    if (parts.length != 2 || !secret.signed(parts[0], parts[1])) {
      throw refusal();
    }
    return () -> parts[0];
  }

  static void requireFor(byte[] request, String identity) {
    if (!digest(request).equals(identity)) {
      throw refusal();
    }
  }

  private static String digest(byte[] request) {
    return Hashing.sha256().hashBytes(request).toString();
  }

  private static RuntimeException refusal() {
    return CallStatus.UNAUTHENTICATED
        .withDescription("The call is not signed with this application's secret")
        .toRuntimeException();
  }
}
