package dev.faro.backend.celeborn.client;

import dev.faro.backend.celeborn.CelebornApi;
import java.util.Map;

/**
 * Implements {@link CelebornApi} by calling Celeborn's client through reflection, so that one Faro
 * jar works with every client version, built for either Scala version, in any class loader.
 */
public final class ClientAdapter implements CelebornApi {
  static final String APP_ID = "appId";
  static final String PORT = "port";
  static final String TENANT = "tenant";
  static final String USER = "user";

  private final ClassLoader loader;
  private final ReflectiveCall newConf;
  private final ReflectiveCall set;
  private final LifecycleAdapter.Calls lifecycleCalls;
  private final ShuffleClientAdapter.Calls clientCalls;

  /** Looks up every method in advance, so that a missing one is reported here and not in a task. */
  public ClientAdapter(ClassLoader loader) throws ReflectiveOperationException {
    ClientClass conf = ClientClass.find(loader, "common.CelebornConf");
    ClientClass user = ClientClass.find(loader, "common.identity.UserIdentifier");
    this.loader = loader;
    newConf = conf.constructor();
    set = conf.method("set", String.class, String.class);
    lifecycleCalls = new LifecycleAdapter.Calls(loader, conf, user);
    clientCalls = new ShuffleClientAdapter.Calls(loader, conf, user);
  }

  @Override
  public ClassLoader loader() {
    return loader;
  }

  @Override
  public Lifecycle startLifecycle(String appId, Map<String, String> settings) {
    return new LifecycleAdapter(lifecycleCalls, appId, conf(settings));
  }

  @Override
  public Client connect(Map<String, String> address, Map<String, String> settings) {
    return new ShuffleClientAdapter(clientCalls, address, conf(settings));
  }

  private Object conf(Map<String, String> settings) {
    Object conf = newConf.get();
    settings.forEach((key, value) -> set.run(conf, key, value));
    return conf;
  }
}
