// The app's three pages. Their forms post to better-auth's own routes.

/** @param {string} text */
export function escaped(text) {
  return text.replace(/[&<>"]/g, (letter) => `&#${letter.charCodeAt(0)};`);
}

/**
 * @param {string} title
 * @param {string} body
 */
function page(title, body) {
  return `<!doctype html><html lang="en"><title>${title} · Field Notes</title>
<style>body { max-width: 24em; margin: 3em auto; font: 18px system-ui } label, input { display: block; margin-bottom: .6em }</style>
<h1>${title}</h1>${body}<p role="status"></p>
<script>
  document.querySelector("form").addEventListener("submit", async (event) => {
    event.preventDefault();
    const form = event.target;
    const body = JSON.stringify({ ...Object.fromEntries(new FormData(form)), callbackURL: "/" });
    const answer = await fetch(form.action, { method: "POST", headers: { "content-type": "application/json" }, body });
    if (answer.ok && !form.dataset.done) return location.assign("/");
    document.querySelector("[role=status]").textContent = answer.ok ? form.dataset.done : (await answer.json()).message;
  });
</script>`;
}

const LOGIN_FIELDS = `<label>Email <input name="email" type="email" required></label>
<label>Password <input name="password" type="password" required></label>`;

export const signUpPage = page(
  "Create your account",
  `<form action="/api/auth/sign-up/email" data-done="Check your inbox to confirm your address.">
<label>Name <input name="name" required></label>${LOGIN_FIELDS}<button>Sign up</button></form>`,
);

export const signInPage = page(
  "Sign in",
  `<form action="/api/auth/sign-in/email">${LOGIN_FIELDS}<button>Sign in</button></form>
<p><a href="/sign-up">Create an account</a></p>`,
);

/** @param {{ name: string, email: string, emailVerified: boolean }} user */
export function accountPage({ name, email, emailVerified }) {
  return page(
    `Welcome, ${escaped(name)}`,
    `<p>Signed in as ${escaped(email)}</p><p>Your address is ${emailVerified ? "confirmed" : "not confirmed"}.</p>
<form action="/api/auth/sign-out"><button>Sign out</button></form>`,
  );
}
