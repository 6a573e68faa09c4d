// The greeting after a check-in, with a button for each thing that the person may want instead, such as checking out.

import { byId, setText } from "./stage.js";

export class Greeting {
  #shownChoices = "";

  constructor(onChoice) {
    this.onChoice = onChoice;
  }

  /** With nothing to show, it hides. */
  show(greeting) {
    byId("greeting").hidden = !greeting;
    byId("greeting").classList.toggle("done", Boolean(greeting?.done));
    setText(byId("greeting-text"), greeting?.text ?? "");
    setText(byId("greeting-detail"), greeting?.detail ?? "");
    const choices = greeting?.choices ?? [];
    // Buttons that were replaced with every frame could not be tapped.
    if (JSON.stringify(choices) === this.#shownChoices) return;
    this.#shownChoices = JSON.stringify(choices);
    byId("choices").replaceChildren(...choices.map((choice, index) => this.#button(choice, index === 0 && !greeting.done)));
  }

  #button({ id, label }, isLikely) {
    const button = Object.assign(document.createElement("button"), { textContent: label, className: isLikely ? "likely" : "" });
    button.onclick = () => this.onChoice(id);
    return button;
  }
}
