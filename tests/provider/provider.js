// A real OpenID Connect provider on loopback. Its sign-in page lets a test say who it is. It prints its issuer.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import Provider from "oidc-provider";

const SIGN_IN_PAGE = `<!doctype html><title>Provider</title><form method="post">
  <label>Subject <input name="subject"></label>
  <label>Email <input name="email"></label>
  <label>Verified <input name="verified" value="true"></label>
  <button>Allow</button>
</form>`;

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
const accounts = new Map();

const provider = new Provider(issuer, {
  clients: [{ client_id: "faceweb", client_secret: process.argv[2], redirect_uris: ["http://localhost/sso/callback/"] }],
  claims: { email: ["email", "email_verified"] },
  cookies: { keys: ["for tests alone"] },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, subject) => ({ accountId: subject, claims: () => accounts.get(subject) }),
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  pkce: { required: () => true },
  renderError: (context, out) => (context.body = out), // The usual page fetches a font from elsewhere.
});
// The site's port is not known yet.
provider.Client.prototype.redirectUriAllowed = (uri) => /^http:\/\/localhost(:\d+)?\/sso\/callback\/$/.test(uri);

async function signIn(request, response) {
  if (request.method === "GET") return response.setHeader("Content-Type", "text/html").end(SIGN_IN_PAGE);
  const { subject, email, verified } = Object.fromEntries(new URLSearchParams(await text(request)));
  if (!subject) return provider.interactionFinished(request, response, { error: "access_denied" });
  accounts.set(subject, { sub: subject, email, email_verified: verified ? JSON.parse(verified) : undefined });
  const grant = new provider.Grant({ accountId: subject, clientId: "faceweb" });
  grant.addOIDCScope("openid email");
  const result = { login: { accountId: subject }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const answer = provider.callback();
server.on("request", (request, response) => (request.url.startsWith("/interaction/") ? signIn : answer)(request, response));
console.log(issuer);
