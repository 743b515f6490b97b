// Batches, copies, attachments, templates and refusals, through each provider's own client. DASHBOARD is read back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { mailgun, postmark, resend, sendgrid, ses, sesV2, twilio } from "./clients.js";

const from = "Zoë’s Shop <shop@example.test>";
const [a, b, hidden] = ["a@example.test", "b@example.test", "hidden@example.test"];
const bytes = Buffer.from("caf\xe9;1\n", "latin1");
const base64 = bytes.toString("base64");
const raw = Buffer.from(`From: shop@example.test\r\nTo: ${a}\r\nBcc: ${hidden}\r\nSubject: Raw\r\n\r\nHello\r\n`);
const api = (path, options) => fetch(`${process.env.DASHBOARD}/api/${path}`, options);

/** What has arrived since the last call, oldest first. */
async function received() {
  const mails = [];
  for (const { id } of (await (await api("mails")).json()).mails.reverse()) {
    const { summary, text, attachments } = await (await api(`mails/${id}`)).json();
    for (const { part } of attachments) {
      assert.deepEqual(Buffer.from(await (await api(`v1/message/${id}/part/${part}`)).arrayBuffer()), bytes);
    }
    assert.doesNotMatch(await (await api(`v1/message/${id}/raw`)).text(), /hidden/);
    const words = [`${summary.envelope.to}`, summary.subject, text?.trim().replaceAll(/\s+/g, " ")];
    mails.push([...words, ...attachments.map((file) => file.file_name)].join(" | "));
  }
  await api("mails?all=true", { method: "DELETE" });
  return mails;
}

const FULL = `${a},${b},${hidden} | Café | Hello | a.csv`;

test("Resend", async () => {
  const mail = { from, to: a, subject: "Café", text: "Hello" };
  const full = { ...mail, cc: b, bcc: [hidden], attachments: [{ filename: "a.csv", content: bytes }] };
  const first = await resend.emails.send(full, { idempotencyKey: "one" });
  assert.match(first.data.id, /^[\da-f-]{36}$/);
  assert.deepEqual((await resend.emails.send(full, { idempotencyKey: "one" })).data, first.data);
  const batch = await resend.batch.send([mail, { ...mail, to: "nobody" }], { batchValidation: "permissive" });
  assert.deepEqual([batch.data.data.length, batch.data.errors[0].index], [1, 1]);
  assert.equal((await resend.emails.send({ ...mail, to: undefined })).error.name, "missing_required_field");
  assert.deepEqual(await received(), [FULL, `${a} | Café | Hello`]);
});

test("Amazon SES v1", async () => {
  const Message = { Subject: { Data: "Café" }, Body: { Text: { Data: "Hello" } } };
  const Destination = { ToAddresses: [a], BccAddresses: [hidden] };
  const encoded = "=?UTF-8?B?Wm/Dqw==?= <shop@example.test>";
  assert.ok((await ses.sendEmail({ Source: encoded, Destination, Message })).MessageId);
  assert.equal((await (await api("mails/latest")).json()).summary.from.name, "Zoë");
  await ses.sendRawEmail({ RawMessage: { Data: raw } });
  const { Status } = await ses.sendBulkTemplatedEmail({
    Source: from,
    Template: "hi",
    DefaultTemplateData: '{"name":"friend"}',
    Destinations: [{ Destination: { ToAddresses: [b] }, ReplacementTemplateData: '{"name":"B"}' }, { Destination: { ToAddresses: ["x"] } }],
  });
  assert.deepEqual(Status.map((each) => each.Status), ["Success", "InvalidParameterValue"]);
  await assert.rejects(ses.sendEmail({ Source: from, Destination: { ToAddresses: ["<x>"] }, Message }), {
    name: "InvalidParameterValue",
    message: /"x" is not a valid/,
  });
  assert.ok((await ses.getSendQuota({})).MaxSendRate > 0);
  assert.deepEqual(await received(), [
    `${a},${hidden} | Café | Hello`,
    `${a},${hidden} | Raw | Hello`,
    `${b} | Template hi | Template: hi name: B`,
  ]);
});

test("Amazon SES v2", async () => {
  const Simple = { Subject: { Data: "Café" }, Body: { Text: { Data: "Hello" } }, Attachments: [{ FileName: "a.csv", RawContent: bytes }] };
  const Destination = { ToAddresses: [a], CcAddresses: [b], BccAddresses: [hidden] };
  assert.ok((await sesV2.sendEmail({ FromEmailAddress: from, Destination, Content: { Simple } })).MessageId);
  await sesV2.sendEmail({ Destination: { ToAddresses: [b] }, Content: { Raw: { Data: raw } } });
  const { BulkEmailEntryResults } = await sesV2.sendBulkEmail({
    FromEmailAddress: from,
    DefaultContent: { Template: { TemplateContent: { Subject: "Hi {{name}}", Text: "{{ user.code }}" }, TemplateData: '{"user":{"code":7}}' } },
    BulkEmailEntries: [
      { Destination: { ToAddresses: [a] }, ReplacementEmailContent: { ReplacementTemplate: { ReplacementTemplateData: '{"name":"A"}' } } },
    ],
  });
  assert.equal(BulkEmailEntryResults[0].Status, "SUCCESS");
  await assert.rejects(sesV2.sendEmail({ FromEmailAddress: from, Content: { Simple } }), { name: "BadRequestException" });
  assert.deepEqual(await received(), [FULL, `${b} | Raw | Hello`, `${a} | Hi A | 7`]);
});

test("SendGrid", async () => {
  const mail = { from, to: a, subject: "Café", text: "Hello" };
  const [answer] = await sendgrid.send({ ...mail, cc: b, bcc: hidden, attachments: [{ filename: "a.csv", content: base64 }] });
  assert.ok(answer.statusCode === 202 && answer.headers["x-message-id"]);
  await sendgrid.sendMultiple({ ...mail, to: [a, b], text: "Hello {{name}}", substitutions: { name: "all" } });
  await assert.rejects(sendgrid.send({ ...mail, to: "nobody" }), (error) => error.code === 400 && /nobody/.test(`${error}`));
  assert.deepEqual(await received(), [FULL, `${a} | Café | Hello all`, `${b} | Café | Hello all`]);
});

test("Postmark", async () => {
  const mail = { From: from, To: a, Subject: "Café", TextBody: "Hello" };
  const Attachments = [{ Name: "a.csv", Content: base64, ContentType: "text/csv", ContentID: null }];
  assert.equal((await postmark.sendEmail({ ...mail, To: `"Lee, A" <${a}>, ${b}`, Bcc: hidden, Attachments })).ErrorCode, 0);
  const answers = await postmark.sendEmailBatch([{ ...mail, To: "nobody" }, mail]);
  assert.deepEqual(answers.map((answer) => answer.ErrorCode), [300, 0]);
  await postmark.sendEmailBatchWithTemplates([{ From: from, To: b, TemplateAlias: "hi", TemplateModel: { Name: "B" } }]);
  await assert.rejects(postmark.sendEmail({ ...mail, To: "" }), { name: "InvalidEmailRequestError", code: 300 });
  assert.deepEqual(await received(), [FULL, `${a} | Café | Hello`, `${b} | Template hi | Template: hi Name: B`]);
});

test("Mailgun", async () => {
  const send = (mail) => mailgun.messages.create("example.test", mail);
  const mail = { from, to: [a], subject: "Café", text: "Hello" };
  assert.match((await send({ ...mail, cc: b, bcc: hidden, attachment: [{ filename: "a.csv", data: bytes }] })).id, /^<.+@example.test>$/);
  const variables = JSON.stringify({ [a]: { name: "A" }, [b]: { name: "B" } });
  await send({ ...mail, to: [a, b], text: "Hello %recipient.name%", "recipient-variables": variables });
  await send({ from, to: a, template: "hi", "h:X-Mailgun-Variables": '{"name":"A"}' });
  await send({ to: b, message: raw });
  await assert.rejects(send({ ...mail, to: "nobody" }), { status: 400, details: /nobody/ });
  assert.deepEqual(await received(), [
    FULL,
    `${a} | Café | Hello A`,
    `${b} | Café | Hello B`,
    `${a} | Template hi | Template: hi name: A`,
    `${b} | Raw | Hello`,
  ]);
});

test("Twilio", async () => {
  const message = await twilio.messages.create({ messagingServiceSid: "MG1", to: "(202) 555-0143", body: "Café ☕" });
  assert.ok(/^SM[\da-f]{32}$/.test(message.sid) && message.dateCreated instanceof Date);
  await assert.rejects(twilio.messages.create({ from: "Shop", to: "12", body: "x" }), { status: 400, code: 21211 });
  const verify = twilio.verify.v2.services("VA1");
  const { sid } = await verify.verifications.create({ to: a, channel: "email", customCode: "4821" });
  assert.equal((await verify.verifications(sid).update({ status: "canceled" })).status, "canceled");
  await assert.rejects(verify.verificationChecks.create({ to: a, code: "4821" }), { status: 404, code: 20404 });
  assert.deepEqual(await received(), [
    "+12025550143 | Text message | Café ☕",
    `${a} | Your verification code | Your verification code is: 4821`,
  ]);
});
