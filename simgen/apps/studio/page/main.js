// The frame round the four screens. All text goes through Preact, which never reads it as markup.
import { Browse } from "./browse/browse.js";
import { JobMenu, JobsProvider, useJobs } from "./common/jobs.js";
import { keepUnder, lastAddress, useRoute } from "./common/memory.js";
import { get } from "./common/server.js";
import { Problem } from "./common/widgets.js";
import { Create } from "./create/create.js";
import { Play } from "./play/play.js";
import { Train } from "./train/train.js";
import { html, render, useErrorBoundary } from "./vendor/preact.js";

const SCREENS = { create: ["Create", Create], browse: ["Browse", Browse], play: ["Play", Play], train: ["Train", Train] };

function Studio({ about }) {
  const { screen: asked, route } = useRoute();
  const screen = Object.hasOwn(SCREENS, asked) ? asked : "create";
  const { lost } = useJobs();
  return html`
    <header>
      <b class="brand"><img src="icon.svg" alt="" />simgen Studio</b>
      <nav aria-label="Screens">
        ${Object.entries(SCREENS).map(([name, [label]]) => html`
          <a href=${name === screen ? `#${name}` : lastAddress(name)} aria-current=${name === screen && "page"}>${label}</a>`)}
      </nav>
      <span class="workspace" title="The workspace">${about.workspace}</span>
      <${JobMenu} />
    </header>
    ${lost && html`<${Problem} text=${lost} />`}
    <${Screen} key=${screen} Content=${SCREENS[screen][1]} about=${about} route=${route} />`;
}

function Screen({ Content, ...given }) {
  const [fault] = useErrorBoundary(console.error);
  return fault ? html`<${Problem} text=${`This screen failed: ${fault}. Reload the page.`} />` : html`<${Content} ...${given} />`;
}

try {
  const about = await get("about");
  keepUnder(about.workspace);
  render(html`<${JobsProvider}><${Studio} about=${about} /><//>`, document.body);
} catch (error) {
  render(html`<${Problem} text=${error.message} />`, document.body);
}
