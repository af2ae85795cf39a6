// Light or dark: as the system has it, until the user chooses.

const button = document.getElementById("theme");
const system = matchMedia("(prefers-color-scheme: dark)");

function apply(theme) {
  const other = theme === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  button.textContent = other === "dark" ? "Dark" : "Light";
  button.ariaLabel = `Switch to the ${other} theme`;
  button.onclick = () => {
    localStorage.setItem("theme", other);
    apply(other);
  };
}

function applyPreferred() {
  apply(localStorage.getItem("theme") ?? (system.matches ? "dark" : "light"));
}

system.addEventListener("change", applyPreferred);
applyPreferred();
