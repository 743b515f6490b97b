// Each provider's own client, pointed at the sink as `proofwalk doctor` advises.

import { Socket } from "node:net";
import { SES } from "@aws-sdk/client-ses";
import { SESv2 } from "@aws-sdk/client-sesv2";
import sendgrid from "@sendgrid/mail";
import Mailgun from "mailgun.js";
import { ServerClient } from "postmark";
import { Resend } from "resend";
import Twilio from "twilio";

// A client that ignores its override must fail, and not reach the real service.
const connect = Socket.prototype.connect;
Socket.prototype.connect = function (...args) {
  const [{ host }] = args.flat();
  if (host !== "127.0.0.1") throw new Error(`a client tried to reach ${host}`);
  return connect.apply(this, args);
};

const host = `127.0.0.1:${process.env.MAIL_API_PORT}`;
export const url = `http://${host}`;
Object.assign(process.env, { RESEND_BASE_URL: url, AWS_ENDPOINT_URL_SES: url, AWS_ENDPOINT_URL_SESV2: url });
const aws = { region: "us-east-1", defaultsMode: "legacy", credentials: { accessKeyId: "any", secretAccessKey: "any" } };

export const resend = new Resend("re_any");
export const ses = new SES(aws);
export const sesV2 = new SESv2(aws);
sendgrid.setApiKey("SG.any");
sendgrid.client.setDefaultRequest("baseUrl", url);
export { sendgrid };
export const postmark = new ServerClient("any", { requestHost: host, useHttps: false });
export const mailgun = new Mailgun(FormData).client({ username: "api", key: "any", url });
export const twilio = Twilio("ACany", "any");
twilio.api.baseUrl = twilio.verify.baseUrl = url;
