import "uplot/dist/uPlot.min.css";
import "../shared/base.css";
import "./console.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef, useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";
import { keepFocusNearby } from "../shared/focus";
import { Audit } from "./audit";
import { Campaigns } from "./campaigns";
import { Games } from "./games";
import { Operators } from "./operators";
import { Overview } from "./overview";
import { Loaded, Page } from "./parts";
import { Players } from "./players";
import { Reports } from "./reports";
import { admin, queries, type Role, setToken, token, useCaller, useMay } from "./session";
import { SignIn } from "./sign-in";
import { Topics } from "./topics";

const PAGES: Record<string, { title: string; role: Role; View: (props: { id: string }) => ReactNode }> = {
  overview: { title: "Overview", role: "viewer", View: Overview },
  players: { title: "Players", role: "viewer", View: Players },
  reports: { title: "Reports", role: "viewer", View: Reports },
  campaigns: { title: "Campaigns", role: "viewer", View: Campaigns },
  games: { title: "Games", role: "viewer", View: Games },
  topics: { title: "Topics", role: "moderator", View: Topics },
  audit: { title: "Audit log", role: "viewer", View: Audit },
  operators: { title: "Operators", role: "admin", View: Operators },
};

function onHashChange(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

function Console(): ReactNode {
  const hash = useSyncExternalStore(onHashChange, () => location.hash);
  const [name = "overview", id = ""] = [...new URLSearchParams(hash.slice(1))][0] ?? [];
  const caller = useCaller();
  const may = useMay();
  const main = useRef<HTMLElement>(null);
  const page = Object.entries(PAGES).find(([key, { role }]) => key === name && may(role))?.[1];
  useEffect(() => {
    document.title = `${page?.title ?? "Console"} · Guildhall`;
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [hash, page, main]);
  const signOut = (): void =>
    void admin.signOut({}).then(
      () => setToken(""),
      () => setToken("", "This browser has forgotten your sign-in, but the server could not be told to end it."),
    );

  return (
    <div className="console">
      <header>
        <div className="brand">
          <img src="/icon.svg" alt="" width="28" height="28" /> Guildhall
        </div>
        <nav aria-label="Pages">
          {Object.entries(PAGES).map(
            ([key, { title, role }]) =>
              may(role) && (
                <a key={key} href={`#${key}`} aria-current={key === name ? "page" : undefined}>
                  {title}
                </a>
              ),
          )}
        </nav>
        <div className="caller row">
          <div className="grow">
            <bdi>{caller.data && (caller.data.name || "Admin key")}</bdi>
            <div className="muted">{caller.data?.role}</div>
          </div>
          <button onClick={signOut}>Sign out</button>
        </div>
      </header>
      <main ref={main} tabIndex={-1} className="stack">
        <Loaded query={caller}>
          {() =>
            page ? (
              <page.View key={hash} id={id} />
            ) : (
              <Page title="Not here">
                <p className="empty">There is no such page for your role.</p>
              </Page>
            )
          }
        </Loaded>
      </main>
    </div>
  );
}

function App(): ReactNode {
  const { bearer, notice } = useSyncExternalStore(token.subscribe, token.get);
  return bearer ? <Console /> : <SignIn notice={notice} />;
}

keepFocusNearby();
createRoot(document.getElementById("app")!).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);
