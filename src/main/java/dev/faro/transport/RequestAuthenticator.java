package dev.faro.transport;

import dev.faro.shaded.arrow.flight.CallHeaders;
import dev.faro.shaded.arrow.flight.CallOption;
import dev.faro.shaded.arrow.flight.CallStatus;
import dev.faro.shaded.arrow.flight.FlightCallHeaders;
import dev.faro.shaded.arrow.flight.HeaderCallOption;
import dev.faro.shaded.arrow.flight.auth2.CallHeaderAuthenticator;
import dev.faro.shaded.guava.hash.Hashing;

/**
 * Authenticates each Arrow Flight request between executors with a header that holds the request's
 * signed digest. The secret itself is never sent. An eavesdropper can replay that one request, but
 * cannot forge another.
 */
record RequestAuthenticator(Secret secret) implements CallHeaderAuthenticator {
  private static final String HEADER = "faro-proof";

  CallOption forRequest(byte[] request) {
    String digest = digest(request);
    CallHeaders headers = new FlightCallHeaders();
    headers.insert(HEADER, digest + "." + secret.sign(digest));
    return new HeaderCallOption(headers);
  }

  /**
   * Checks the signature before any method of the server runs. The signed digest becomes the
   * caller's identity.
   */
  @Override
  public AuthResult authenticate(CallHeaders headers) {
    String proof = headers.get(HEADER);
    String[] parts = proof == null ? new String[0] : proof.split("\\.", -1);
    if (parts.length != 2 || !secret.signed(parts[0], parts[1])) {
      throw refusal();
    }
    return () -> parts[0];
  }

  /** Rejects a request whose digest is not the one that its caller signed. */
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
