import { html, Loaded, Page, useOperation, usePlace } from "../lib/ui.js";
import { Activity } from "./overview/activity.js";
import { Doctor } from "./overview/doctor.js";
import { Gates } from "./overview/gates.js";
import { Holdings } from "./overview/holdings.js";
import { Lately } from "./overview/lately.js";
import { Service } from "./overview/service.js";

export default function Overview() {
  const { instance } = usePlace();
  const stats = useOperation("stats", {}, { everySeconds: 30 });
  return html`<${Page}
    title="Overview"
    lead="What Margent has done for ${instance}, and what it holds."
    actions=${html`<${Gates} />`}
  >
    <${Loaded} of=${stats}>
      ${({ counts, sections, lately }) => html`
        <${Lately} done=${lately} />
        <${Holdings} counts=${counts} />
        <${Activity} sections=${sections} />
      `}
    <//>
    <div class="overview-columns"><${Service} /><${Doctor} mayStart=${!stats.loading} /></div>
  <//>`;
}
