// An app that confirms an address or a number through whichever sender its page names.

import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { createServer } from "node:http";
import { mailgun, postmark, resend, sendgrid, ses, sesV2, twilio, url } from "./clients.js";

const from = "Shop <shop@example.test>";
const subject = "Welcome";
const verify = twilio.verify.v2.services("VA1");
const raw = ({ to, text }) => Buffer.from(`From: ${from}\r\nTo: ${to}\r\nSubject: ${subject}\r\n\r\n${text}\r\n`);
const sesMessage = ({ text, html }) => ({ Subject: { Data: subject }, Body: { Text: { Data: text }, Html: { Data: html } } });

const SENDERS = {
  resend: ({ to, html }) => resend.emails.send({ from, to, subject, html }),
  "resend-template": ({ to, values }) => resend.emails.send({ to, template: { id: "welcome", variables: values } }),
  ses: (mail) => ses.sendEmail({ Source: from, Destination: { ToAddresses: [mail.to] }, Message: sesMessage(mail) }),
  "ses-raw": (mail) => ses.sendRawEmail({ RawMessage: { Data: raw(mail) } }),
  "ses-v2": (mail) =>
    sesV2.sendEmail({ FromEmailAddress: from, Destination: { ToAddresses: [mail.to] }, Content: { Simple: sesMessage(mail) } }),
  sendgrid: ({ to, text, html }) => sendgrid.send({ from, to, subject, text, html }),
  "sendgrid-template": ({ to, values }) => sendgrid.send({ from, to, templateId: "d-41f0", dynamicTemplateData: values }),
  postmark: ({ to, text }) => postmark.sendEmail({ From: from, To: to, Subject: subject, TextBody: text }),
  mailgun: ({ to, text, html }) => mailgun.messages.create("example.test", { from, to, subject, text, html }),
  mailpit: ({ to, html }) =>
    fetch(`${url}/api/v1/send`, {
      method: "POST",
      body: JSON.stringify({ From: { Email: "shop@example.test" }, To: [{ Email: to }], Subject: subject, HTML: html }),
    }),
  php: ({ to, text }) => {
    const sendmail = `sendmail_path="'${process.env.PROOFWALK}' sendmail -t -i --smtp-port ${process.env.SMTP_PORT}"`;
    const program = `mail($argv[1], "${subject}", $argv[2], "From: ${from}", "-fbounces@example.test") or exit(1);`;
    execFileSync("php", ["-d", sendmail, "-r", program, to, text]);
  },
  twilio: ({ to, text }) => twilio.messages.create({ from: "+12025550100", to, body: text }),
  "twilio-verify": ({ to }) => verify.verifications.create({ to, channel: "sms" }),
};

const codes = new Map();
const form = (action, kept, label, name) =>
  `<form action=${action}>${Object.entries(kept).map(([key, value]) => `<input type=hidden name=${key} value="${value}">`).join("")}
  <label>${label} <input name=${name}></label><button>Continue</button></form>`;

async function page(path, { via, to, code }) {
  if (path === "/send") {
    const code = String(randomInt(100_000, 1_000_000));
    codes.set(to, code);
    const link = `${base}/confirm?${new URLSearchParams({ via, to })}`;
    const text = `Your code is ${code}.\nEnter it at ${link}`;
    const html = `<p>Your code is <b>${code}</b>.</p><a href="${link}">Confirm</a>`;
    await SENDERS[via]({ to, text, html, values: { otp: code, confirm_url: link } });
  }
  if (path === "/check") {
    const checked = via === "twilio-verify" && (await verify.verificationChecks.create({ to, code }));
    return (checked ? checked.status === "approved" : codes.get(to) === code) ? "Code accepted" : "Code refused";
  }
  return to ? `<h1>${path.slice(1)} page</h1>${form("/check", { via, to }, "Code", "code")}` : form("/send", { via }, "To", "to");
}

const server = createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, base);
  const body = await page(pathname, Object.fromEntries(searchParams)).catch(String);
  response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(`<!doctype html><title>Shop</title>${body}`);
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
const base = `http://127.0.0.1:${server.address().port}`;
console.log(base);
