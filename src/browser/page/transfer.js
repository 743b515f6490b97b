/**
 * Puts files into a file field, or with none given reads the one that is in it.
 * @this {HTMLInputElement}
 * @param {{name: string, type: string, base64: string}[] | null} uploads
 * @returns {Promise<string | undefined>} the contents, in base64
 */
export async function transfer(uploads) {
  if (!uploads) {
    const bytes = new Uint8Array(await /** @type {FileList} */ (this.files)[0].arrayBuffer());
    return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  }
  const carrier = new DataTransfer();
  for (const { name, type, base64 } of uploads) carrier.items.add(new File([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))], name, { type }));
  this.files = carrier.files;
  this.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  this.dispatchEvent(new Event("change", { bubbles: true }));
}
