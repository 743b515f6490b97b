// Sign-up with a confirmed address. It knows nothing of proofwalk: RESEND_BASE_URL alone redirects its mail.

import { randomBytes } from "node:crypto";
import { createServer } from "node:http";
import { env, stdout } from "node:process";
import { betterAuth } from "better-auth";
import { memoryAdapter } from "better-auth/adapters/memory";
import { fromNodeHeaders, toNodeHandler } from "better-auth/node";
import { Resend } from "resend";
import { accountPage, escaped, signInPage, signUpPage } from "./pages.js";

const port = Number(env.PORT ?? 3000);
const baseURL = `http://127.0.0.1:${port}`;
const resend = new Resend(env.RESEND_API_KEY ?? "re_example");

const auth = betterAuth({
  baseURL,
  secret: randomBytes(32).toString("hex"),
  database: memoryAdapter({ user: [], session: [], account: [], verification: [] }),
  telemetry: { enabled: false },
  emailAndPassword: { enabled: true, requireEmailVerification: true },
  emailVerification: {
    autoSignInAfterVerification: true,
    async sendVerificationEmail({ user, url }) {
      const { error } = await resend.emails.send({
        from: "Field Notes <hello@field-notes.test>",
        to: user.email,
        subject: "Confirm your email address",
        html: `<p>Hello ${escaped(user.name)},</p><p><a href="${escaped(url)}">Confirm my address</a></p>`,
      });
      if (error) throw new Error(error.message);
    },
  },
});
const answerAuth = toNodeHandler(auth);

createServer(async (request, response) => {
  if (request.url?.startsWith("/api/auth/")) return answerAuth(request, response);
  const session = await auth.api.getSession({ headers: fromNodeHeaders(request.headers) });
  const page = request.url === "/sign-up" ? signUpPage : session ? accountPage(session.user) : signInPage;
  response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(page);
}).listen(port, "127.0.0.1", () => stdout.write(`Field Notes is at ${baseURL}\n`));
