// The commands on the home page name the export's folder. On a server, they can name the site itself.
const address = new URL(".", location).href;
const word = /^[\w:/.%~-]+$/.test(address) ? address : `'${address.replaceAll("'", "%27")}'`;
if (location.protocol === "https:" || ["localhost", "127.0.0.1"].includes(location.hostname)) {
  for (const place of document.querySelectorAll(".address")) place.textContent = word;
  for (const advice of document.querySelectorAll(".in-folder")) advice.remove();
}
