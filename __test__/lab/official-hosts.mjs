// Loaded into OpenClaw: every TLS connection ends, unencrypted, at the lab's recording provider. The host shapes a
// request by the provider's address, so a custom base URL would hide what the official one gets.
import dns from "node:dns";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import tls from "node:tls";

const PROVIDERS = /(^|\.)(anthropic\.com|claude\.com|openai\.com|chatgpt\.com|openrouter\.ai|googleapis\.com)$/;
/** The host refuses a private address for a public name. Nothing connects to this one. */
const PUBLIC = { address: "11.0.0.1", family: 4 };

const { lookup } = dns.promises;
dns.promises.lookup = async (name, options) =>
  PROVIDERS.test(name) ? (options?.all ? [PUBLIC] : PUBLIC) : lookup(name, options);

tls.connect = (...args) => {
  const socket = net.connect(Number(process.env.LAB_PROVIDER_PORT), "127.0.0.1");
  const onSecure = args.find((arg) => typeof arg === "function");
  if (onSecure) socket.once("secureConnect", onSecure);
  socket.once("connect", () => socket.emit("secureConnect"));
  return Object.assign(socket, { encrypted: true, authorized: true, alpnProtocol: "http/1.1" });
};
syncBuiltinESMExports();
